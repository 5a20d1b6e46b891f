"""Replace each head by its mean, at every token of templated prompts.

The slots of one template start at its second token. The other opens with an instruction.
"""

from collections.abc import Iterator
from functools import partial

from benchmarks.contest import Contest, Side, absolute_error
from benchmarks.names import INSTRUCTION, answers_of, name_table, tokens_of
from benchmarks.peers.client import peer_sides
from benchmarks.peers.jobs import Patching
from benchmarks.setting import Setting
from benchmarks.workloads.patching import mapped


def contests(setting: Setting) -> Iterator[Contest]:
    for start, kind in ("", "slots at once"), (INSTRUCTION, "slots after an instruction"):
        table = name_table(setting.sized(tiny=4, small=8, large=32), start)
        model = setting.model.reading(table)
        prompts, shape = tokens_of(model, table, "prompt"), model.shape
        job = Patching(
            prompts, None, shape.depth, "heads", shape.heads, answers_of(model, table)[1]
        )
        run = partial(mapped, model, table, {"heads": "L0H0", "set": "mean"})
        yield Contest(
            f"mean ablation of each head, {kind}, {len(prompts)} by {len(prompts[0])} tokens",
            Side("claimtest", partial(run, "units"), warm_up=partial(run, None)),
            peer_sides(setting, job, "resumes at the edited block"),
            tolerance=1e-3,
            error=absolute_error,
            peer_target=1.5,
            repeats=setting.repeats,
        )
