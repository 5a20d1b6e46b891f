"""The table printed after a run."""

from collections.abc import Iterable
from io import StringIO
from textwrap import wrap

from rich.console import Console
from rich.text import Text

from claimtest.report.outcomes import Outcome, baseline_changes, by_model, shared_errors
from claimtest.report.readings import Reading, decisive_readings
from claimtest.report.wording import UNSETTLED, counted, looks, one_line, setting, tally
from claimtest.spec.evidence import Row

STYLES = {
    "supported": "green",
    "survived": "green",
    "refuted": "red",
    "failed": "red",
    "inconclusive": "yellow",
    "undecided": "yellow",
    "error": "bold red",
}
WIDEST_COLUMN = 40


class _Page:
    """Lines that break between pieces or words, so that an id or a number is never cut."""

    def __init__(self, width: int) -> None:
        self.width = width
        self.lines: list[Text] = []

    def pieces(self, indent: int, *pieces: tuple[str, str], column: int = 0) -> None:
        """(text, style) pieces on one line if they fit, the second starting at `column`."""
        (first, style), *rest = pieces
        line = Text.assemble(" " * indent, (one_line(first), style))
        hang = indent + 4
        for text, style in rest:
            for part in self._wrapped(text, hang):
                piece = Text.assemble((part, style))
                gap = max(2, column - line.cell_len)
                if line.cell_len + gap + piece.cell_len > self.width:
                    self.lines.append(line)
                    line = Text()
                    gap = column if hang < column <= self.width - piece.cell_len else hang
                line = Text.assemble(line, " " * gap, piece)
        self.lines.append(line)

    def prose(self, indent: int, text: str, style: str = "") -> None:
        for paragraph in text.splitlines():
            for line in self._wrapped(paragraph, indent):
                self.pieces(indent, (line, style))

    def heading(self, text: str, style: str) -> None:
        self.lines.append(Text())
        self.prose(0, text, style)

    def _wrapped(self, text: str, indent: int) -> list[str]:
        room = max(self.width - indent, 20)
        return wrap(one_line(text), room, break_long_words=False, break_on_hyphens=False)


def render(rows: Iterable[Row], *, width: int, colour: bool) -> str:
    rows = list(rows)
    page = _Page(width)
    for model, found in by_model(rows).items():
        _model(page, model, found)
    # Last, because the end of the output is what stays on the screen.
    if changes := baseline_changes(rows):
        page.heading("CHANGED AGAINST THE BASELINE", "bold magenta")
        for claim, where, change in changes:
            page.pieces(2, (claim, "bold"), (f"on {where}", ""))
            page.prose(6, change, "magenta")
    console = Console(
        file=(output := StringIO()),
        force_terminal=colour,
        color_system="standard" if colour else None,
        no_color=False,
    )
    console.print(Text("\n").join(page.lines[1:]), soft_wrap=True, end="")
    return output.getvalue()


def _model(page: _Page, model: str, found: list[Outcome]) -> None:
    rows = [row for one in found for row in one.rows]
    settings = {setting(one.lead) for one in found}
    page.heading(f"{model} ({setting(rows[0])})" if len(settings) == 1 else model, "bold underline")
    errors = shared_errors(rows)
    names = (f"      audit {row.audit}" if row.audit else f"  {row.claim}" for row in rows)
    column = min(max(map(len, names)) + 2, WIDEST_COLUMN)
    for one in found:
        page.pieces(
            2,
            (one.lead.claim, "bold"),
            (one.headline, _style(one)),
            (f"({setting(one.lead)})" if len(settings) > 1 else "", "dim"),
            (looks(one.row) if one.row else "", "dim"),
            column=column,
        )
        for row in one.rows:
            if not (row.verdict == "error" and row.reason in errors and one.verdict == "error"):
                _row(page, row, one, column, explain=row.reason not in errors)
    for reason, count in errors.items():
        page.prose(2, f"The same error in {count} rows:", STYLES["error"])
        page.prose(6, reason)
    for noun, group in (
        ("claim", [row for row in rows if row.audit is None]),
        ("audit", [row for row in rows if row.audit is not None]),
    ):
        if group:
            page.prose(2, f"{counted(len(group), noun)}: {tally(group)}", "dim")


def _style(one: Outcome) -> str:
    if one.smoke_test and one.verdict != "error":
        return ""
    shaken = one.verdict == "supported" and one.audited("failed", "undecided", "error")
    return "yellow" if shaken else STYLES.get(one.verdict, "")


def _row(page: _Page, row: Row, one: Outcome, column: int, *, explain: bool) -> None:
    indent = 6
    if row.audit is not None:
        style = "" if one.smoke_test and row.verdict != "error" else STYLES.get(row.verdict, "dim")
        scale = f"({row.scale} scale)" if row.scale != one.lead.scale else ""
        scale = scale or (looks(row) if row.looks != one.lead.looks else "")
        label = f"audit {row.audit}"
        page.pieces(indent, (label, ""), (row.verdict, style), (scale, "dim"), column=column)
        indent += 4
    for reading in decisive_readings(row):
        page.pieces(indent, *_reading(reading), column=column)
    measured = row.verdict in ("failed", "reported", "moot") and row.statistics
    if explain and (row.verdict in UNSETTLED or (measured and not row.random_weights)):
        page.prose(indent, row.reason, "italic")


def _reading(reading: Reading) -> list[tuple[str, str]]:
    return [
        (reading.name, ""),
        (reading.estimate, "cyan"),
        (f"needs {reading.threshold}" if reading.threshold else reading.required, ""),
        (reading.source_values and f"published {reading.source_values}", "dim"),
    ]
