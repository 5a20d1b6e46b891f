"""The claim language by hand: one unpadded prompt at a time, with hooks on the stock model.

Nothing here calls claimtest. Settings are plain mappings, as in YAML.
"""

from contextlib import ExitStack
from copy import deepcopy
from functools import cache

import numpy as np
import torch

from planted import oracle, tiny_model

DEPTH, HEADS, NEURONS = 8, 4, 64
UNITS = dict.fromkeys(["heads", "query", "key", "value"], HEADS) | {"neurons": NEURONS}
INPUTS = ["query", "key", "value"]
_LLAMA = {
    "block": "model.layers.{}",
    "norm": "model.norm",
    "attention": "self_attn",
    "heads": "self_attn.o_proj",
    "neurons": "mlp.down_proj",
}
PATHS = {
    "gpt2": {"block": "transformer.h.{}", "norm": "transformer.ln_f", "attention": "attn"}
    | {"heads": "attn.c_proj", "neurons": "mlp.c_proj", "fused": "attn.c_attn"},
    "gpt_neox": {"block": "gpt_neox.layers.{}", "norm": "gpt_neox.final_layer_norm"}
    | {"attention": "attention", "heads": "attention.dense", "neurons": "mlp.dense_4h_to_h"}
    | {"fused": "attention.query_key_value"},
    "gemma2": _LLAMA
    | {"attention": "post_attention_layernorm", "mlp": "post_feedforward_layernorm"},
}


@cache
def stock(family):
    """The family's model, with each head's own copy of any shared key and value."""
    module = oracle(tiny_model(family))
    if getattr(module.config, "num_key_value_heads", HEADS) == HEADS:
        return module
    config, weights = deepcopy(module.config), module.state_dict()
    config.num_key_value_heads = HEADS
    for name in [name for name in weights if "k_proj" in name or "v_proj" in name]:
        weights[name] = weights[name].unflatten(0, (2, -1)).repeat_interleave(2, 0).flatten(0, 1)
    (wide := type(module)(config)).load_state_dict(weights)
    return wide.eval()


def _hook(family, block, site, change):
    """`change` edits a copy of the states, (tokens, units, a unit's width), in place."""
    module = stock(family)
    kind = module.config.model_type
    paths = {"mlp": "mlp", "embedding": "", **PATHS.get(kind, _LLAMA)}
    owner, count = module.get_submodule(paths["block"].format(block)), UNITS.get(site, 1)

    def changed(value):
        states = (value[0] if isinstance(value, tuple) else value).clone()
        if site not in INPUTS or "fused" not in paths:
            change(states[0].unflatten(1, (count, -1)))
        elif kind == "gpt2":
            change(states[0].unflatten(1, (3, count, -1))[:, INPUTS.index(site)])
        else:
            change(states[0].unflatten(1, (count, 3, -1))[:, :, INPUTS.index(site)])
        return (states, *value[1:]) if isinstance(value, tuple) else states

    if site in ("embedding", "heads", "neurons"):
        return owner.get_submodule(paths[site]).register_forward_pre_hook(lambda _, x: changed(x))
    name = paths.get("fused", f"self_attn.{site[0]}_proj") if site in INPUTS else paths[site]
    part = owner if site == "block" else owner.get_submodule(name)
    return part.register_forward_hook(lambda _, __, output: changed(output))


@torch.no_grad()
def run(family, ids, changes=(), scale_of=None):
    """The states at every (block, site) after `changes`, and "logits" and "attention"."""
    module, found = stock(family), {}
    sites = [(b, s) for b in range(DEPTH) for s in ("block", "attention", "mlp", *UNITS)]
    with ExitStack() as stack:
        for block, site, change in changes:
            stack.enter_context(_hook(family, block, site, change))
        for at in [(0, "embedding"), *sites]:
            stack.enter_context(_hook(family, *at, lambda x, at=at: found.update({at: x.clone()})))
        if scale_of is not None:
            norm = module.get_submodule(PATHS.get(module.config.model_type, _LLAMA)["norm"])
            stack.enter_context(norm.register_forward_hook(_frozen(scale_of[DEPTH - 1, "block"])))
        output = module(torch.tensor([ids]), use_cache=False, output_attentions=True)
    return found | {"logits": output.logits[0], "attention": torch.cat(output.attentions)}


def _frozen(other):
    def hook(norm, inputs, _output):
        x, y = inputs[0], other.transpose(0, 1)
        if isinstance(norm, torch.nn.LayerNorm):
            size = (y.var(-1, keepdim=True, unbiased=False) + norm.eps).sqrt()
            return (x - x.mean(-1, keepdim=True)) / size * norm.weight + norm.bias
        gain = 1 + norm.weight if "Gemma" in type(norm).__name__ else norm.weight
        return x / (y.square().mean(-1, keepdim=True) + 1e-6).sqrt() * gain

    return hook


class Row:
    """One row's prompt, and the tokens that follow it. Every word is one token."""

    def __init__(self, family, tokenizer, cells, tail=()):
        self.family, self.tokenizer, self.cells, self.tail = family, tokenizer, cells, list(tail)
        self.prompt = tokenizer(cells["prompt"])["input_ids"]
        self.ids = self.prompt + self.tail

    def reading(self, text):
        return Row(self.family, self.tokenizer, self.cells | {"prompt": text}, self.tail)

    def unedited(self):
        return _unedited(self.family, tuple(self.ids))

    def tokens(self, positions):
        length = len(self.prompt)
        if isinstance(positions, dict):
            (word,) = self.words(self.cells[positions["of"]])
            found = [at for at, token in enumerate(self.prompt) if token == word]
            first = positions.get("mention") == "first"
            return [found[0 if first else -1] + positions.get("offset", 0)]
        if positions in ("all", "last"):
            return list(range(0 if positions == "all" else length - 1, len(self.ids)))
        if isinstance(positions, str):
            first, last = (int(end) % length for end in positions.split(".."))
            return list(range(first, last + 1))
        return sorted({each % length for each in np.atleast_1d(positions).tolist()})

    def words(self, text):
        return self.tokenizer(f" {text}", add_special_tokens=False)["input_ids"]


@cache
def _unedited(family, ids):
    return run(family, ids)


def site_of(place):
    named = "heads" if "heads" in place else "neurons" if "neurons" in place else "block"
    return place.get("site", named)


def _unit(name):
    block, _, number = str(name).lstrip("L").replace("N", "H").partition("H")
    return int(block), int(number or 0)


def masks(place, row, default="all"):
    """For each block that the place has, flags of (tokens, units)."""
    site, names = site_of(place), place.get("heads", place.get("neurons", "all"))
    blocks = [0] if site == "embedding" else np.atleast_1d(place.get("layers", range(DEPTH)))
    every = [(int(block), number) for block in blocks for number in range(UNITS.get(site, 1))]
    found = {}
    for block, number in every if names == "all" else map(_unit, names):
        mask = found.setdefault(block, torch.zeros(len(row.ids), UNITS.get(site, 1), dtype=bool))
        mask[row.tokens(place.get("positions", default)), number] = True
    spared = place.get("except", {})
    for name in spared:
        block, number = _unit(name)
        found[block][row.tokens(spared[name] if isinstance(spared, dict) else "all"), number] = (
            False
        )
    return found


def _mean(edit, row, rows, block, site):
    """What each token takes. The rows of a template are in step, and an answer's tokens are not."""
    source = edit["set"]["mean"] if isinstance(edit["set"], dict) else "prompt"
    positions, seen = edit.get("positions", "all"), []
    for other in rows:
        at = other.tokens(positions)
        seen.append((other, at, other.reading(other.cells[source]).unedited()[block, site][at]))
    later = [x for _, at, states in seen for place, x in zip(at, states, strict=True) if place]
    first = [states[0] for _, at, states in seen if at[0] == 0]
    target = torch.stack(later or first).mean(0).repeat(len(row.ids), 1, 1)
    target[0] = torch.stack(first or later).mean(0)
    peers = [
        x
        for other, _, x in seen
        if "within" in edit or other.cells["template"] == row.cells["template"]
    ]
    if len({len(x) for x in peers}) == 1:
        own = [at for at in row.tokens(positions) if at < len(row.prompt)]
        target[own] = torch.stack(peers).mean(0)
    return target


def changes_of(edit, row, rows):
    site = site_of(edit)

    def change(block, mask):
        how, new = edit.get("set", ""), None
        if how == "mean" or "mean" in how:
            new = _mean(edit, row, rows, block, site)
        elif "from" in how:
            new = row.reading(row.cells[how["from"]]).unedited()[block, site]

        def apply(x, new=new):
            if "add" in edit:
                vector = torch.tensor(edit["add"], dtype=x.dtype).view(x.shape[1:])
                new = x + edit["dose"] * vector * units
            elif new is None:
                new = x * edit.get("scale", 0)
            if "within" in edit:
                span = torch.tensor(edit["within"], dtype=torch.float64).view(-1, *x.shape[1:])
                span = (span * units).flatten(1)
                moved = (new - x).flatten(1).double() @ torch.linalg.pinv(span, rtol=1e-6) @ span
                new = x + moved.float().view(x.shape)
            x[mask] = new[mask]

        always = {k: v for k, v in edit.items() if k != "except" or isinstance(v, list)}
        units = masks(always, row)[block].any(0)[:, None]
        return block, site, apply

    return [change(block, mask) for block, mask in masks(edit, row).items()]


def _copy(block, site, states, mask):
    def apply(x):
        x[mask] = states[block, site][mask]

    return block, site, apply


def _inner(place, row):
    """A sublayer's flags, as those of all its heads or neurons."""
    site = {"attention": "heads", "mlp": "neurons"}.get(site_of(place), site_of(place))
    return {(b, site): mask.expand(-1, UNITS[site]) for b, mask in masks(place, row).items()}


def _holding(sites, states, row, edited, free):
    """Heads whose inputs are edited have those held, in place of their outputs."""
    changes = []
    for block in range(DEPTH):
        opened = torch.zeros(len(row.ids), HEADS, dtype=bool)
        for place in edited:
            if site_of(place) in INPUTS and block in masks(place, row):
                opened |= masks(place, row)[block].any(0)
        for site in sites:
            live = free.get((block, site), torch.zeros(len(row.ids), UNITS[site], dtype=bool))
            if site == "heads":
                changes += [_copy(block, each, states, opened & ~live.any(0)) for each in INPUTS]
            changes.append(
                _copy(block, site, states, ~(live | opened if site == "heads" else live))
            )
    return changes


def edited(row, rows, edits=(), background=(), hold=()):
    """One row's run under `edits`, each a mapping."""

    def of(some):
        return [change for edit in some for change in changes_of(edit, row, rows)]

    plain, senders = ([e for e in edits if ("into" in e) == side] for side in (False, True))
    into = senders[0]["into"] if senders else "logits"
    changes, before = of(background), run(row.family, row.ids, of(background))
    sites = [site for name, site in (("heads", "heads"), ("mlps", "neurons")) if name in hold]
    changes += _holding(sites, before, row, plain, {})
    changes += of(plain)
    if senders:
        free = _inner(senders[0]["through"], row) if "through" in senders[0] else {}
        base, taken = run(row.family, row.ids, changes), {}
        path = [*_holding(["heads", "neurons"], base, row, senders, free), *of(senders)]
        if into == "logits":
            changes += path
        else:
            ends = _inner(into, row)
            saving = [(*at, lambda x, at=at: taken.update({at: x.clone()})) for at in ends]
            run(row.family, row.ids, [*changes, *saving, *path])
            changes += [_copy(*at, taken, mask) for at, mask in ends.items()]
    return run(row.family, row.ids, changes, before if "final-norm" in hold else None)


def metric_of(metric, row, rows, **experiment):
    name = metric["name"]

    def chances(column):
        """For each answer, the log-probability of each token and whether it is the top one."""
        for answer in np.atleast_1d(row.cells[column]):
            ids = row.words(answer)
            whole = Row(row.family, row.tokenizer, row.cells, ids[:-1])
            logs = edited(whole, rows, **experiment)["logits"][-len(ids) :].log_softmax(-1)
            yield logs[range(len(ids)), ids].sum(), logs.argmax(-1).tolist() == ids

    def chance(column):
        return sum(log.double().exp() for log, _ in chances(column))

    answered = {
        "logit-difference": lambda: chance("lead").log() - chance("competitor").log(),
        "probability-difference": lambda: chance("lead") - chance("competitor"),
        "probability": lambda: chance("lead"),
        "log-probability": lambda: chance("lead").log(),
        "top-1": lambda: any(top for _, top in chances("lead")),
    }
    if name in answered:
        return float(answered[name]())
    found = edited(row, rows, **experiment)
    logs = found["logits"].log_softmax(-1)
    if name == "entropy":
        return float(torch.distributions.Categorical(logits=logs[-1]).entropy())
    if name == "kl":
        own = row.unedited()["logits"][-1].log_softmax(-1)
        return float(torch.nn.functional.kl_div(logs[-1], own, reduction="sum", log_target=True))
    if name == "loss":
        at = [each for each in row.tokens(metric.get("positions", "all")) if each]
        return float(np.mean([-logs[each - 1, row.ids[each]] for each in at]))
    if name == "attention":
        return _attention(metric, row, found["attention"])
    values = []
    for block, mask in masks(metric, row, "last").items():
        states = found[block, site_of(metric)][mask]
        values += (states.norm(dim=-1) if name == "norm" else states.mean(-1)).tolist()
    return float(np.mean(values))


def _attention(metric, row, weights):
    to, ids, totals = metric["to"], row.ids, []
    for query in row.tokens(metric.get("from", "all")):
        copies = [at for at in range(query) if ids[at] == ids[query]]
        if to in ("previous", "duplicate", "induction"):
            previous = [query - 1] if query else []
            keys = {"previous": previous, "duplicate": copies}.get(to, [at + 1 for at in copies])
        elif isinstance(to, dict) and "token" in to:
            keys = [at for at in range(query + 1) if [ids[at]] == row.words(to["token"])]
        else:
            keys = [at for at in row.tokens(to) if at <= query]
        if keys:
            totals += [weights[*_unit(head), query, keys].sum() for head in metric["heads"]]
    return float(np.mean(totals))
