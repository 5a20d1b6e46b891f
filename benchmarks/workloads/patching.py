"""Maps by patching, on prompts that differ late: of all heads, and of layers by tokens."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

import claimtest
from benchmarks.contest import Contest, Side, absolute_error
from benchmarks.names import answers_of, name_table, tokens_of
from benchmarks.peers.client import peer_side, peer_sides
from benchmarks.peers.jobs import Patching
from benchmarks.setting import Setting

SAMPLED = 12
"""TransformerLens' own function makes a whole pass for each cell, so a few of them time it."""
MAPS = {
    "heads": ("all heads", {"heads": "L0H0"}, "units"),
    "block": ("layers by positions", {"layers": 0}, ["layers", "positions"]),
}


def contests(setting: Setting) -> Iterator[Contest]:
    table = name_table(setting.sized(tiny=2, small=8, large=32))
    model = setting.model.reading(table)
    prompts, others = (tokens_of(model, table, column) for column in ("prompt", "clean"))
    answers, axes = answers_of(model, table)
    for site, (title, place, over) in MAPS.items():
        units = model.shape.heads if site == "heads" else len(prompts[0])
        job = Patching(prompts, others, model.shape.depth, site, units, axes)
        cells = np.linspace(0, job.depth * units - 1, SAMPLED).round().astype(int)
        stock = peer_side(setting, "TransformerLens", replace(job, own=(cells, *answers)))
        sample = {"share": SAMPLED / (job.depth * units), "sample": lambda ours, at=cells: ours[at]}
        stock = replace(
            stock, name="TransformerLens' own function", peer=False, target=10, **sample
        )
        run = partial(mapped, model, table, place | {"set": {"from": "clean"}})
        yield Contest(
            f"map of {title}, {len(prompts)} prompts of {len(prompts[0])} tokens",
            Side("claimtest", partial(run, over), warm_up=partial(run, None)),
            [stock, *peer_sides(setting, job, "resumes at the edited block")],
            tolerance=1e-3,
            error=absolute_error,
            peer_target=2,
            repeats=setting.repeats,
        )


def mapped(model: claimtest.Model, table: claimtest.Table, edit: dict, over: object) -> np.ndarray:
    """Each cell's mean logit difference after the patch."""
    found = claimtest.effect(model, table, edit, map=over)
    return np.array([(found.rows["before"] + change).mean() for change in found.map.values()])
