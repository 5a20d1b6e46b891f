"""Random parts in place of a claim's own. The runner draws them, for any measure that has parts."""

from collections.abc import Callable, Iterator, Sequence
from typing import Literal, Self, TypeVar

from pydantic import BaseModel, model_validator

from claimtest.language.bases import Basis
from claimtest.language.experiments import Experiment
from claimtest.language.places import Place, Unit
from claimtest.language.trial import Params, Trial

M = TypeVar("M", bound=BaseModel)


class Drawing(Params):
    """Parameters whose parts an audit can replace."""

    def subjects(self) -> Sequence[BaseModel]:
        """What holds the parts."""
        return [self]


class RandomComponents(Drawing):
    components: Literal["named", "random"] = "named"
    """`random` takes as many other units, none of them named. With `except`, it spares others."""

    @model_validator(mode="after")
    def _has_components(self) -> Self:
        if self.components == "random" and not any(map(_picking, self.subjects())):
            raise ValueError("no place picks units out, so there are no others to draw")
        return self


class RandomDirections(Drawing):
    direction: Literal["own", "random", "shuffled"] = "own"
    """In a basis's place, at its length: a random one, or one fitted to shuffled classes."""

    @model_validator(mode="after")
    def _has_directions(self) -> Self:
        if self.direction == "own":
            return self
        bases = [basis for each in self.subjects() for basis in _bases(each)]
        if not bases:
            raise ValueError("there is no basis to draw another for")
        if self.direction == "shuffled" and not all(basis.has_classes for basis in bases):
            raise ValueError("a vector from a file, or without `toward`, has no classes to shuffle")
        return self


def asks_for_draws(params: Params) -> bool:
    return _components(params) or _direction(params) != "own"


def drawn(subject: M, params: Params, trial: Trial) -> list[M]:
    """`subject` in each of the draws that the trial wants: all at once, or else its own."""
    numbers: Sequence[int] = range(trial.first_draw, trial.draws) or [trial.draw]
    others: dict[int, list[Place]] = {}
    if _components(params):
        others = _other_places(subject, trial, max(numbers) + 1)
        distinct = min(map(len, others.values()))
        numbers = [each for each in numbers if each < distinct or not trial.draws]
    kind = _direction(params)

    def in_draw(number: int) -> M:
        def other(part: BaseModel) -> BaseModel:
            if own := others.get(id(part)):
                part = own[number % len(own)]
            if kind == "own":
                return part
            if isinstance(part, Basis):
                return part.drawn(kind, number)
            changes = {name: each.drawn(kind, number) for name, each in part if type(each) is Basis}
            return part.model_copy(update=changes)

        return _with_parts(subject, other)

    return [in_draw(number) for number in numbers]


def _other_places(subject: BaseModel, trial: Trial, count: int) -> dict[int, list[Place]]:
    """By the id of each place. No draw picks a unit of the claim's, nor any unit twice."""
    model, places = trial.model, _picking(subject)
    named, deepest = {unit for place in places for unit in place.picked(model)}, model.shape.depth
    if isinstance(subject, Experiment) and subject.edits:
        deepest = max(unit.block for unit in subject.metric.read_at(model))

    def allowed(unit: Unit) -> bool:
        return unit not in named and unit.block <= deepest

    found: dict[int, list[Place]] = {}
    for place in places:
        earlier = zip(*found.values(), strict=False)
        taken = [{unit for each in draw for unit in each.picked(model)} for draw in earlier]
        rng = trial.rng("circuits" + "+" * len(found))
        found[id(place)] = place.others(model, count, rng, allowed, taken)
    return found


def _components(params: Params) -> bool:
    return isinstance(params, RandomComponents) and params.components == "random"


def _direction(params: Params) -> Literal["own", "random", "shuffled"]:
    return params.direction if isinstance(params, RandomDirections) else "own"


def _picking(subject: BaseModel) -> list[Place]:
    return [part for part in _parts(subject) if isinstance(part, Place) and part.has_others]


def _with_parts(subject: M, change: Callable[[BaseModel], BaseModel]) -> M:
    """An experiment's parts are its edits, or else its metric. Its background is never drawn."""
    if isinstance(subject, Experiment) and subject.edits:
        edits = {name: change(edit) for name, edit in subject.edits.items()}
        return subject.model_copy(update={"edits": edits})
    found = {name: change(each) for name, each in subject if isinstance(each, Place | Basis)}
    return subject.model_copy(update=found)


def _parts(subject: BaseModel) -> list[BaseModel]:
    found: list[BaseModel] = []
    _with_parts(subject, lambda part: found.append(part) or part)  # type: ignore[func-returns-value]
    return found


def _bases(subject: BaseModel) -> Iterator[Basis]:
    for part in _parts(subject):
        yield from [part] if isinstance(part, Basis) else getattr(part, "bases", ())
