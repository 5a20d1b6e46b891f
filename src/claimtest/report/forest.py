"""Values and intervals on one axis, against their threshold and the published values."""

from dataclasses import dataclass
from math import isfinite

from markupsafe import Markup

from claimtest.report.axis import Axis
from claimtest.report.outcomes import grouped
from claimtest.report.readings import Reading, decisive_readings
from claimtest.spec.evidence import Row
from claimtest.spec.requirement import Requirement


@dataclass(frozen=True)
class ForestPlot:
    """One statistic on several rows. Each strip is its own picture, so a filter can hide it."""

    name: str
    entries: list[tuple[Row, Reading]]
    published: dict[str, float]
    axis: Axis

    @property
    def required(self) -> list[str]:
        """More than one where merged runs had different thresholds."""
        return list(dict.fromkeys(one.required for _, one in self.entries if one.required))

    def measured(self, reading: Reading) -> Markup:
        found = reading.statistic
        marks = self._region(reading.threshold or reading.given)
        if found.value is not None:
            low = found.value if found.low is None else found.low
            high = found.value if found.high is None else found.high
            marks += (
                f'<line class="span" x1="{self._x(low)}" x2="{self._x(high)}" y1="13" y2="13"/>'
            )
            marks += f'<circle class="value" cx="{self._x(found.value)}" cy="13" r="4"/>'
        return _strip(marks)

    def cited(self, value: float) -> Markup:
        limits = [one.threshold or one.given for _, one in self.entries]
        region = self._region(limits[0]) if len(self.required) == 1 else ""
        diamond = '<path class="cited" d="M0 8l5 5-5 5-5-5z"/>'
        return _strip(f'{region}<svg x="{self._x(value)}">{diamond}</svg>')

    @property
    def ruler(self) -> Markup:
        ticks = "".join(
            f'<line class="axis" x1="{at:.1%}" x2="{at:.1%}" y2="4"/>'
            f'<text x="{at:.1%}" y="16" text-anchor="middle">{text}</text>'
            for at, text in self.axis.ticks()
        )
        return _strip(f'<line class="axis" x2="100%"/>{ticks}')

    def _region(self, threshold: Requirement | None) -> str:
        if threshold is None:
            return ""
        low, high = (min(max(self.axis.at(end), 0), 1) for end in threshold.bounds)
        edges = "".join(
            f'<line class="threshold" x1="{self._x(end)}" x2="{self._x(end)}" y2="100%"/>'
            for end in filter(isfinite, threshold.bounds)
        )
        return f'<rect class="met" x="{low:.1%}" width="{high - low:.1%}" height="100%"/>{edges}'

    def _x(self, value: float) -> str:
        return f"{self.axis.at(value):.1%}"


def forests(rows: list[Row]) -> list[ForestPlot]:
    """One for each statistic that decided any of `rows`."""
    entries = [(row, reading) for row in rows for reading in decisive_readings(row)]
    return [_forest(*group) for group in grouped(entries, lambda entry: entry[1].name).items()]


def _forest(name: str, entries: list[tuple[Row, Reading]]) -> ForestPlot:
    published = {model: v for _, one in entries for model, v in one.published.items()}
    places: list[float | None] = list(published.values())
    for _, one in entries:
        limit = one.threshold or one.given
        places += [one.statistic.value, one.statistic.low, one.statistic.high]
        places += limit.bounds if limit else ()
    axis = Axis.over((at for at in places if at is not None and isfinite(at)), pad=0.1)
    return ForestPlot(name, entries, published, axis)


def _strip(marks: str) -> Markup:
    """The numbers are in the next cell, so a screen reader loses nothing."""
    return Markup(f'<svg class="strip" aria-hidden="true">{marks}</svg>')
