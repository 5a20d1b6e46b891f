"""One way to run a claim's measure: its settings after overrides, an audit and a sweep."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from claimtest.data import kinds
from claimtest.data.source import DataSource
from claimtest.language.metrics.base import name_of
from claimtest.measures.base import MEASURES, Measure
from claimtest.measures.plans import OfAnyMetric
from claimtest.spec.claim import Claim, Override, Settings, Sweep, spell_out_data
from claimtest.spec.fields import Scale

WHOLE = ("except", "set")
"""Mappings whose keys are alternatives, or are themselves the setting."""


def merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> Settings:
    """`base` with `changes` laid over it, nested mappings key by key."""
    result = dict(base)
    for key, value in changes.items():
        old = result.get(key)
        inner = isinstance(value, Mapping) and isinstance(old, Mapping) and key not in WHOLE
        result[key] = merged(old, value) if inner else value  # type: ignore[arg-type]
    return result


def nested(changes: Mapping[str, Any]) -> Settings:
    """With each key such as `edits.push.dose` spelled out as mappings."""
    result: Settings = {}
    for path, value in changes.items():
        for key in reversed(path.split(".")):
            value = {key: value}
        result = merged(result, value)
    return result


def without(settings: Mapping[str, Any], *keys: str) -> Settings:
    return {key: value for key, value in settings.items() if key not in keys}


@dataclass(frozen=True)
class Setup:
    """Settings as YAML gives them. They are validated when the claim is read, and when it runs."""

    settings: Settings
    """The measure's name and parameters."""
    data: Settings
    scale: Scale
    against: str | None = None
    untrained: bool = False
    revision: str | None = None
    data_scale: Scale | None = None
    """The scale that sets the size of a built-in set, if not `scale`."""
    groups: int | None = None
    """How many of the data's groups are read, if they may be sampled."""
    passages: int = 0
    """As `Trial.passages`."""

    @classmethod
    def of(cls, claim: Claim, scale: Scale | None, marks: Iterable[str]) -> Self:
        """With no `scale`, none of a scale's overrides applies."""
        setup = cls(claim.measure, claim.data, scale or "quick", claim.against)
        for key in (scale or "", *marks):
            if key in claim.override:
                setup = setup.overridden(claim.override[key])
        return setup

    @property
    def measure(self) -> Measure:
        return MEASURES[self.settings["name"]]

    @property
    def parameters(self) -> Settings:
        return merged(self.measure.scales.get(self.scale, {}), without(self.settings, "name"))

    @property
    def source(self) -> tuple[type[DataSource], Settings]:
        """The model that validates the data's options, and those options."""
        return kinds.source_of(self.data)

    def with_parameters(self, changes: Mapping[str, Any]) -> Self:
        settings, changes = self.settings, nested(changes)
        measure = MEASURES.get(str(settings.get("name")))
        if measure and issubclass(measure.params, OfAnyMetric) and "metric" in changes:
            # A metric's settings are merged only into the same metric.
            old = settings.get("metric", measure.params.model_fields["metric"].default)
            same = name_of(changes["metric"]) in (None, name_of(old))
            spelled = old if isinstance(old, dict) else {"name": old}
            settings = {**settings, "metric": spelled if same else None}
        return replace(self, settings=merged(settings, changes))

    def with_data(self, changes: Mapping[str, Any]) -> Self:
        """Another set, or another kind of source, replaces the data. All else changes options."""
        return replace(self, data=merged(kinds.outlasting(self.data, changes), changes))

    def with_file(self, path: Path | None) -> Self:
        return self if path is None else self.with_data({"file": path})

    def overridden(self, override: Override) -> Self:
        changed = self.with_parameters(override.measure).with_data(override.data)
        return replace(changed, against=override.against or self.against)

    def varied(self, vary: Settings) -> Self:
        changed = self.with_parameters(without(vary, "weights", "data"))
        data = spell_out_data(vary.get("data", {}))
        assert isinstance(data, dict)
        return replace(changed.with_data(data), untrained="weights" in vary)

    def at(self, over: str, value: object) -> Self:
        """One point of a sweep. `over` may be dotted, to reach a nested parameter."""
        if over == "revision":
            return replace(self, revision=str(value))
        return self.with_parameters({over: value})

    def points(self, sweep: Sweep | None) -> list[Self]:
        return [self.at(sweep.over, value) for value in sweep.values] if sweep else [self]

    def first_point(self, sweep: Sweep | None) -> Self:
        return self.at(sweep.over, sweep.values[0]) if sweep else self
