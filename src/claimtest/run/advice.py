"""What would settle a row that is still undecided: a command, or else what is lacking."""

from math import ceil

from claimtest.data.source import MOST_DRAWN
from claimtest.run.measuring import Bench
from claimtest.run.sizes import MOST_SEEDS, Growth, growth

MARGIN = 2
"""The size at which today's estimate would just decide is enough only half of the time."""


def way_out(bench: Bench, ran: Growth, needed: tuple[int, int, str]) -> tuple[list[str], str]:
    """The options that would settle it, or else a sentence. `bench` is as the claim was run."""
    n, enough, unit = needed
    data = ran.whole.table(ran.whole.setup.first_point(bench.file.claim.sweep))
    groups = len(set(data["group"]))
    if (ran.of == "seeds") != (unit == "seeds"):
        return (
            [],
            f"Its {unit} are not what `--size` sets here, so raise their number in the claim.",
        )
    if ran.of is None or (ran.of == "passages" and ran.cap >= groups):
        what = "documents" if ran.of else "groups"
        return [], f"Add about {ceil(groups * enough / n) - groups:,} {what} to {data.name}."
    least = ceil(ran.cap * enough / n)
    wanted = min(MARGIN * least, MOST_SEEDS if unit == "seeds" else MOST_DRAWN)
    # `auto` takes quick's other settings, which would undo a run at full scale.
    auto = bench.setup.scale != "full"
    if auto and not ran.stepwise and growth(bench, auto=True).cap >= wanted:
        return ["--scale=auto"], ""
    most = min(
        growth(bench, auto=auto, size=wanted).cap, groups if ran.of == "passages" else wanted
    )
    if most < least and unit == "seeds":
        return [], f"A run takes at most {MOST_SEEDS} seeds."
    if most < least:
        return [], (
            f"That is about {least:,} {ran.of} in all, and {data.name} allows {most:,}; add to "
            "the data, or give others with `--data=FILE`."
        )
    return [f"--scale={'auto' if auto else 'full'}", f"--size={most}"], ""
