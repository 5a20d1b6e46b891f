"""Each job as a careful user would write it. `budget` is the tokens in a batch, pads included."""

from collections.abc import Iterator
from functools import partial, singledispatch
from typing import Any

import numpy as np
import torch
from torch import Tensor
from transformers.cache_utils import DynamicCache

from benchmarks.peers.jobs import AllStates, Job, LastStates, Patching, Prompts, Sweep, Variants
from benchmarks.peers.libraries import Call, Library, token_ids
from benchmarks.peers.prefixes import joined, resuming

CLEAN_BUDGET = 256  # Edited cases can suit a batch too small for a sweep's unedited pass.

_caches: dict[object, Any] = {}


def lengths_of(prompts: Prompts) -> np.ndarray:
    return np.array([len(prompt) for prompt in prompts])


def by_length(prompts: Prompts, budget: int, device: str) -> Iterator[tuple[np.ndarray, Tensor]]:
    """Batches of prompts of like length: their indices, and their padded ids."""
    waiting = sorted(range(len(prompts)), key=lambda index: len(prompts[index]), reverse=True)
    while waiting:
        size = max(1, budget // len(prompts[waiting[0]]))
        batch, waiting = waiting[:size], waiting[size:]
        yield np.array(batch), token_ids([prompts[index] for index in batch], device)


def last_tokens(lengths: np.ndarray, states: Tensor) -> Tensor:
    return states[np.arange(len(lengths)), lengths - 1]


def whole(states: Tensor) -> Tensor:
    return states


def in_order(parts: list[tuple[np.ndarray, Tensor]]) -> Tensor:
    indices, results = zip(*parts, strict=True)
    return torch.cat(results)[np.concatenate(indices).argsort()]


@singledispatch
def perform(job: Job, library: Library, budget: int) -> Tensor:
    raise TypeError(f"the peers have no method for {type(job).__name__}")


@perform.register
def _all_states(job: AllStates, library: Library, budget: int) -> Tensor:
    parts = [
        torch.stack(library.read(Call(ids, job.layers, whole)), dim=2)
        for _, ids in by_length(job.prompts, budget, library.device)
    ]
    return torch.cat(parts).flatten(0, 1)


@perform.register
def _last_states(job: LastStates, library: Library, budget: int) -> Tensor:
    cuts = np.array(job.prefixes or [0] * len(job.prompts))
    tails = [prompt[cut:] for prompt, cut in zip(job.prompts, cuts, strict=True)]
    if job.prefixes:
        heads = [tuple(prompt[:cut]) for prompt, cut in zip(job.prompts, cuts, strict=True)]
        cache, rows = _cache_of(heads, job.depth, library, budget)
    parts, lengths = [], lengths_of(tails)
    for batch, ids in by_length(tails, budget, library.device):
        inputs = resuming(cache, rows[batch], cuts[batch], ids.shape[1]) if job.prefixes else {}
        call = Call(ids, range(job.depth), partial(last_tokens, lengths[batch]), inputs)
        *states, last = library.read(call)
        parts.append((batch, torch.stack([*states, library.final_norm(last)], dim=1)))
    return in_order(parts)


def _cache_of(
    prefixes: list[tuple[int, ...]], depth: int, library: Library, budget: int
) -> tuple[DynamicCache, np.ndarray]:
    """A cache of the distinct prefixes, and each prefix's row in it."""
    distinct, caches, cached = list(dict.fromkeys(prefixes)), [], []
    for batch, ids in by_length(distinct, budget, library.device):
        caches.append(DynamicCache())
        inputs = {"past_key_values": caches[-1], "use_cache": True}
        library.read(Call(ids, [depth - 1], whole, inputs))
        cached += [distinct[index] for index in batch]
    return joined(caches), np.array([cached.index(prefix) for prefix in prefixes])


@perform.register
def _sweep(job: Sweep, library: Library, budget: int) -> Tensor:
    parts, lengths = [], lengths_of(job.prompts)
    for batch, ids in by_length(job.prompts, max(budget, CLEAN_BUDGET), library.device):
        clean = _CleanPass(job, library, ids, lengths[batch])
        parts.append((batch, torch.stack([clean.edited(site, budget) for site in job.sites], 1)))
    return in_order(parts)


@perform.register
def _patching(job: Patching, library: Library, budget: int) -> Tensor:
    ids, others = (
        token_ids(each, library.device) for each in (job.prompts, job.others or job.prompts)
    )
    if job.own is not None:
        return _by_transformer_lens(job, library, ids, others)
    ours = library.read(Call(ids, range(job.depth), whole))
    theirs = library.read(Call(others, range(job.depth), whole)) if job.others else ours
    cases = np.arange(job.units * len(ids))
    batches = np.array_split(cases, -(-len(cases) * ids.shape[1] // budget))
    axes, found = ours[0].new_tensor(job.axes), []
    for block in range(job.depth):
        start, source = block + (job.site == "block"), theirs[block]
        if job.site == "heads":
            source = _heads(library, others, block, theirs[block - 1])
        source = source if job.others else source.mean(dim=0).expand_as(source)
        for batch in batches:
            units, rows = np.divmod(batch, len(ids))
            patch = partial(_patched, job, source[rows], units)
            residual = patch(ours[block][rows]) if job.site == "block" else ours[block - 1][rows]
            last = residual[:, -1]
            if start < job.depth:
                edit = patch if job.site == "heads" else None
                call = Call(
                    ids[rows], [job.depth - 1], lambda x: x[:, -1], {}, start, residual, edit
                )
                (last,) = library.read(call)
            found.append((library.final_norm(last) * axes[rows]).sum(dim=-1))
    return torch.cat(found).view(-1, len(ids)).mean(dim=1)


def _heads(library: Library, ids: Tensor, block: int, entering: Tensor) -> Tensor:
    found: list[Tensor] = []
    library.read(Call(ids, [block], whole, {}, block, entering, lambda x: found.append(x) or x))
    return found[0]


def _patched(job: Patching, source: Tensor, units: np.ndarray, states: Tensor) -> Tensor:
    """Each case takes one head, or one token, from `source`."""
    cases, states = np.arange(len(units)), states.clone()
    if job.site == "block":
        states[cases, units] = source[cases, units]
    else:
        ours, theirs = (each.unflatten(2, (job.units, -1)) for each in (states, source))
        ours[cases, :, units] = theirs[cases, :, units]
    return states


def _by_transformer_lens(job: Patching, library: Any, ids: Tensor, others: Tensor) -> Tensor:
    import pandas as pd
    from transformer_lens import patching

    cells, lead, competitor = job.own
    rows = np.arange(len(ids))
    setter, name, axis = {
        "heads": (patching.layer_head_vector_patch_setter, "z", "head"),
        "block": (patching.layer_pos_patch_setter, "resid_post", "pos"),
    }[job.site]
    # Its pass over the other prompts is made once for the whole map, so it is not timed here.
    if (key := (name, others.numpy(force=True).tobytes())) not in _caches:
        _caches[key] = library.bridge.run_with_cache(others)[1]
    return patching.generic_activation_patch(
        library.bridge,
        ids,
        _caches[key],
        lambda logits: (logits[rows, -1, lead] - logits[rows, -1, competitor]).mean(),
        setter,
        name,
        index_df=pd.DataFrame(dict(zip(("layer", axis), np.divmod(cells, job.units), strict=True))),
    )


def _start(site: Variants) -> int:
    """The first block that an edit makes stale."""
    return site.block + (site.site == "block")


class _CleanPass:
    """A batch's unedited pass, from which its edited cases resume."""

    def __init__(self, job: Sweep, library: Library, ids: Tensor, lengths: np.ndarray) -> None:
        self.job, self.library, self.lengths = job, library, lengths
        self.cache = DynamicCache()
        layers = {_start(site) - 1 for site in job.sites} - {-1}
        pick, inputs, self.ids = whole, {}, ids
        if job.last_only:
            pick, self.ids = partial(last_tokens, lengths), last_tokens(lengths, ids)[:, None]
            inputs = {"past_key_values": self.cache, "use_cache": True}
            layers.add(job.depth - 1)
        outputs = library.read(Call(ids, sorted(layers), pick, inputs)) if layers else []
        self.outputs = {
            layer: output.view(*self.ids.shape, -1)
            for layer, output in zip(sorted(layers), outputs, strict=True)
        }

    def edited(self, site: Variants, budget: int) -> Tensor:
        """(prompts, variants, width)."""
        cases = np.arange(len(self.ids) * len(site)).reshape(-1, len(site))
        size = max(1, budget // self.ids.shape[1])
        if self.job.last_only and size < 2 * len(site):  # One prompt's cache needs no copy.
            batches = [part for own in cases for part in np.array_split(own, -(-len(own) // size))]
        else:
            batches = np.array_split(cases.ravel(), -(-cases.size // size))
        states = [self._resume(site, *np.divmod(batch, len(site))) for batch in batches]
        return torch.cat(states).unflatten(0, cases.shape)

    def _resume(self, site: Variants, rows: np.ndarray, variants: np.ndarray) -> Tensor:
        start, edit = _start(site), partial(site.apply, chosen=variants)
        residual = self.outputs[start - 1][rows] if start else None
        past = self.lengths[rows] - 1
        call = Call(
            self.ids[rows],
            [self.job.depth - 1],
            lambda states: states[:, -1],
            resuming(self.cache, rows, past, 1, start) if self.job.last_only else {},
            start,
            edit(residual) if site.site == "block" else residual,
            edit if site.site == "heads" else None,
        )
        return self.library.read(call)[0]
