"""Estimate from gradients what an edit would do, and what each cell of its map would."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

import numpy as np

from claimtest.engine.seen import showing
from claimtest.engine.variants import first_of
from claimtest.errors import ModelError
from claimtest.language.book import Book, Pending, by_row, performances
from claimtest.language.edits import PlaceEdit
from claimtest.language.experiments import Experiment, Outcome
from claimtest.language.maps import Cell, moved, require_few
from claimtest.language.outcomes import note_fits, require_reach, staged
from claimtest.language.runs import Performance, Run
from claimtest.language.stage import Stage
from claimtest.language.trial import Trial
from claimtest.models.sites.base import SITES
from claimtest.stats.estimates import Array
from claimtest.stats.refits import Halves

MOST_VALUES = 2**26
"""A map's cells times its rows."""


@dataclass(frozen=True)
class _Question:
    """One edit whose effect is wanted: whole, or for each of some heads or neurons of a block."""

    run: Run
    numbers: tuple[int, ...] = ()


def attribute(
    steps: int, check: int, trial: Trial, experiments: Sequence[Experiment], *, drawn: bool = False
) -> tuple[list[list[Outcome]], Halves]:
    """As `carry_out`. The edit itself, and up to `check` of the cells, are also made exactly."""
    stage, first = staged(trial, experiments, refitting=not drawn), experiments[0]
    require_reach(stage, first)
    book, fits = Book(stage), range(len(stage.fits))
    cells = [] if drawn else book.edited_cells(first)
    mapped, order = _of_cells(stage, first, cells)
    pairs = [(each, fit) for fit in fits for each in experiments]
    whole = [_Question(Run(each.edits, each.background, fit=fit)) for each, fit in pairs]
    stage.places.extend(edit for each in (*whole, *mapped) for edit in each.run.edits.values())
    exactly: dict[str, object] = {"map": None, "edits": {}} if drawn else {"map": None}
    entered = [book.enter(each.model_copy(update=exactly), fit) for each, fit in pairs]
    found = _estimates(stage, first, [*whole, *mapped], steps)
    by_cell = found[len(whole) :][order]
    chosen = [cells[at] for at in _checked(trial, by_cell, check)]
    checked = {cell.name: book.enter_cell(first, cell) for cell in chosen}
    book.run()
    note_fits(stage, first)
    data = trial.data.take(stage.rows)

    def outcome(values: list[Pending], change: Array) -> Outcome:
        unedited, before, after = (value() for value in values)
        exact = {} if drawn else {"": after - before}
        return Outcome(data, stage.rows, unedited, before, before + change, exact=exact)

    own, *rest = map(outcome, entered, found)
    estimated = {cell.name: own.before + each for cell, each in zip(cells, by_cell, strict=True)}
    exact = own.exact | {name: value() - own.before for name, value in checked.items()}
    outcomes = [replace(own, cells=cells, map=estimated, notes=[*stage.notes], exact=exact), *rest]
    return [outcomes[fit * len(experiments) :][: len(experiments)] for fit in fits], stage.halves


def _of_cells(
    stage: Stage, experiment: Experiment, cells: list[Cell]
) -> tuple[list[_Question], list[int]]:
    """What to ask, and for each cell which of the answers' columns is its own."""
    if len(cells) * len(stage.rows) > MOST_VALUES:
        raise ModelError(
            f"a map of {len(cells):,} cells on {len(stage.rows):,} rows is over the limit of "
            f"{MOST_VALUES:,} values; name fewer layers, or use fewer rows"
        )
    ((name, edit),) = experiment.edits.items()
    # A block's heads or neurons are turned up together, unless a basis ties them to each other.
    together = experiment.map and "units" in experiment.map.over and not edit.within
    together = together and SITES[edit.at].units != "layers"
    groups: dict[object, list[int]] = defaultdict(list)
    for at, cell in enumerate(cells):
        groups[
            (cell.units[0].block, repr(cell.positions)) if together and cell.units else at
        ].append(at)
    require_few([*groups])
    questions = []
    for own in groups.values():
        units = [unit for at in own for unit in cells[at].units or ()] if together else []
        made: PlaceEdit = moved(
            edit, cells[own[0]]._replace(units=units) if units else cells[own[0]]
        )
        numbers = tuple(unit.number for unit in units)
        questions.append(_Question(Run({name: made}, experiment.background), numbers))
    return questions, np.argsort([*chain(*groups.values())]).tolist()


def _checked(trial: Trial, estimates: Array, count: int) -> list[int]:
    """Half are those said to matter most. The rest are random, to catch any that were missed."""
    order = np.argsort(-np.abs(estimates.mean(axis=1)), kind="stable")
    chosen = [*order[: count // 2], *trial.rng("checked").permutation(order[count // 2 :])]
    require_few(chosen := sorted(chosen[:count]))
    return chosen


def _estimates(stage: Stage, first: Experiment, asked: list[_Question], steps: int) -> Array:
    """(the questions' columns, rows)."""
    metric, runs = first.metric, [each.run for each in asked]

    def compute(places: Array) -> Array:
        found = []
        for part in performances(stage, metric, runs, stage.rows[places]):
            found.append(np.hstack(_rates(part, asked, steps)))
            part.scene.forget()
        return np.concatenate(found)

    return by_row(stage, metric, runs, compute, attribute, steps, [q.numbers for q in asked]).T


def _rates(performance: Performance, asked: list[_Question], steps: int) -> list[Array]:
    """For each question, the mean rate of change along the way: (rows, its columns)."""
    refitted = any(basis.fitted for basis in performance.metric.bases)
    refitted |= any(edit.fitted for edit in asked[0].run.background.values())
    # Dials at 0 do not disturb each other, so they share a pass.
    passes = defaultdict(list)
    for number, each in enumerate(asked):
        passes[each.run.fit * refitted if steps == 1 else ~number].append(number)
    found: dict[int, Array] = {}
    for numbers in passes.values():
        own = [asked[number] for number in numbers]
        at = partial(_at_share, performance, own)
        shares = [0.0] if steps == 1 else (np.arange(steps) + 0.5) / steps
        for number, *rates in zip(numbers, *map(at, shares), strict=True):
            found[number] = np.mean(rates, axis=0)[:, [*asked[number].numbers] or [0]]
    return [found[number] for number in range(len(asked))]


def _at_share(performance: Performance, asked: list[_Question], share: float) -> list[Array]:
    from claimtest.engine.gradients import Dial, Reading, Setting, rates

    model, run = performance.model, asked[0].run
    scorer = performance.scorer_under(run.fit)
    read = showing(model, scorer.terms, performance.read, performance.references(run))
    dials = []
    for each in asked:
        edits = performance.written(each.run.edits.values(), each.run.fit)
        dials.append(Dial(edits, model.units(edits[0].site)[edits[0].block] if each.numbers else 1))
    fixed = performance.written(run.background.values(), run.fit)
    reading = Reading(read, scorer.sequences.row, scorer.slopes)
    made = chain(run.background.values(), *(each.run.edits.values() for each in asked))
    setting = Setting(fixed, dials, float(share), first_of(performance.reached(made)))
    return rates(model.network, scorer.sequences.tokens, setting, reading)
