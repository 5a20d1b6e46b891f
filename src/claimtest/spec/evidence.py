"""The evidence file, from which every report is rendered."""

from typing import Any, Literal, get_args

from pydantic import Field

from claimtest.spec.audit import Expectation
from claimtest.spec.fields import RunScale, Strict
from claimtest.spec.figures import Figure
from claimtest.spec.requirement import Requirement

ClaimVerdict = Literal["supported", "refuted", "inconclusive", "error"]
AuditVerdict = Literal["survived", "failed", "undecided", "reported", "moot", "error"]
Verdict = ClaimVerdict | AuditVerdict
Standing = Literal["replication", "reconstruction", "extension"]
Layout = Literal["tree", "padded", "single"]
LAYOUTS: tuple[Layout, ...] = get_args(Layout)
"""How prompts share a forward pass, from the fastest way to the slowest."""


class Statistic(Strict):
    """A value and its interval. A bound is None where there are too few units to give one."""

    value: float | None
    low: float | None = None
    high: float | None = None
    unit: str = "exact"
    """What the interval is over: groups, seeds, draws, or nothing (`exact`)."""
    n: int | None = None


class Provenance(Strict):
    """What a row was computed from. A digest is empty if the run failed before it was known."""

    claim_digest: str = ""
    audit_digest: str = ""
    inputs_digest: str = ""
    """Of the claim's files, weights, dtype and any measure of the user's, whatever the scale."""
    files_digest: str = ""
    """Of the files that the measure's parameters name, and the card's windows."""
    data: str = ""
    data_digest: str = ""
    rows: int | None = None
    checkpoint: str | None = None
    revision: str | None = None
    model_digest: str = ""
    seed: int = 0
    device: str = ""
    dtype: str = ""
    layout: Layout = "tree"
    """The slowest layout that the row's models have needed in this dtype."""
    versions: dict[str, str] = Field(default_factory=dict)


class Row(Strict):
    """The verdict on one claim, or one audit of it, on one model."""

    claim: str
    model: str
    audit: str | None = None
    verdict: Verdict
    reason: str
    """The verdict in a plain sentence. For an audit, the answer to its question."""
    statistics: dict[str, Statistic] = Field(default_factory=dict)
    """For an audit, those of the variant, and the comparison that decided it."""
    decisive: list[str] = Field(default_factory=list)
    """The statistics that the verdict rests on, in order."""
    thresholds: dict[str, Requirement] = Field(default_factory=dict)
    """The claim's `require`, on its audits' rows too."""
    given: dict[str, Requirement] = Field(default_factory=dict)
    asked_size: int | None = None
    """What `--size` was."""
    level: float = 0.95
    """The confidence of the intervals, which several looks or requirements can raise."""
    published: dict[str, dict[str, float]] = Field(default_factory=dict)
    """The source's values, by model and statistic."""
    statement: str = ""
    """The claim's statement, or the audit's question."""
    audits: list[str] | None = None
    """On a claim's own row, the audits that it has."""
    expect: Expectation | None = None
    share: float | None = None
    """For `halves`: the share of the effect that the variant must stay under."""
    source: str | None = None
    source_at: str | None = None
    because: str | None = None
    deviations: list[str] = Field(default_factory=list)
    notes: list[str] = Field(default_factory=list)
    """The claim's remarks, then what the measure has to say about this run."""
    by_construction: bool = False
    standing: Standing = "extension"
    random_weights: bool = False
    scale: RunScale = "quick"
    looks: int = 1
    """How many times the data were looked at, each time with more of them."""
    size: str = ""
    """What the last look read, where a run can choose: `32 groups`."""
    measure: dict[str, Any] = Field(default_factory=dict)
    """The measure's name and every parameter as run."""
    figures: list[Figure] = Field(default_factory=list)
    provenance: Provenance = Field(default_factory=Provenance)
    command: str = ""
    """Reproduces the row, from the workspace's folder."""
    settle: str = ""
    """For a row that is not decided, a command that should decide it, if there is one."""
    baseline_change: str | None = None
    """How the verdict or thresholds differ from the baseline's, if they do."""
    finished: str = ""
    """UTC, in ISO 8601."""
    seconds: float = 0.0

    @property
    def extent(self) -> tuple[str, int | None]:
        """What two runs must share to be of one size."""
        return self.scale, self.asked_size

    @property
    def key(self) -> tuple[str, str, str]:
        """A report holds one row for each key, and sorts by it."""
        return self.claim, self.model, self.audit or ""


class Evidence(Strict):
    format: Literal[1] = 1
    results: list[Row] = Field(default_factory=list)
