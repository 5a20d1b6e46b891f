"""The report's experiments, as parameters that all the training measures share."""

from typing import Annotated, Any, Literal

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from claimtest.measures.base import Params
from claimtest.spec.fields import SCALES, Scale
from claimtest.spec.layers import Layers

Experiment = Literal[1, 2, 3, 4, "3-long", "4-long"]
Settings = dict[str, Any]

BY_SCALE = {scale: {"size": scale} for scale in SCALES}

_THIRD: Settings = {"epochs_a": 15, "epochs_b": 20, "rate_b": 3e-5, "sample_length": 192}
_LONG: Settings = {"epochs_b": 70, "check_every": 5}
REPORTED: dict[Experiment, Settings] = {
    1: {"scaffold_at": 0, "percentile": 75, "epochs_a": 30, "rate_a": 1e-4},
    2: {"epochs_a": 40},
    3: _THIRD,
    4: {},
    "3-long": _THIRD | _LONG,
    "4-long": _LONG,
}
"""Where each experiment differs from the fields' defaults, which are experiment 4's."""

# Fewer steps get higher rates, so that rate times steps is as at full scale. GPT-2's weights are
# the exception: that would take 2e-4, which is no longer fine-tuning.
_NARROW: Settings = {"passages": 48, "batch": 12, "test_passages": 48, "seeds": 5}
_NARROW |= {"rate_a": 2.4e-3, "rate_b": 2.4e-4, "sample_length": 96}
_BRIEF: Settings = {"passages": 16, "batch": 2, "test_passages": 8, "sample_length": 24}
_BRIEF |= {"epochs_a": 3, "rate_a": 4e-3, "rate_b": 3e-5}
_QUICK: dict[Experiment, Settings] = {
    1: _NARROW | {"rate_a": 8e-4},
    2: _NARROW,
    3: _NARROW,
    4: _BRIEF | {"epochs_b": 2},
    "3-long": _NARROW | {"passages": 16, "batch": 4},
    "4-long": _BRIEF | {"passages": 4},
}
_SMOKE: Settings = {"passages": 4, "batch": 4, "test_passages": 8, "samples": 8, "sample_length": 6}
_SMOKE |= {"epochs_a": 2, "epochs_b": 2, "rate_a": 1e-2, "rate_b": 1e-3}


class ScaffoldParams(Params):
    experiment: Experiment = 4
    """The report's experiment, which sets every default below. `-long` trains for 70 epochs."""
    size: Scale = "full"
    """How far those defaults are cut down. The run's scale sets it."""
    blocks: Layers = "scaffold"
    """The blocks that are measured."""
    scaffold_at: Layers | None = None
    """The blocks that get a vector; by default, those measured."""
    scaffold: Literal["learned", "random", "none"] = "learned"
    """`random` uses untrained vectors with the learned ones' norms, which phase B leaves fixed."""
    positions: Literal["high-entropy", "low-entropy", "random"] = "high-entropy"
    """Which positions are in the loss. Each choice takes the same number."""
    percentile: Annotated[float, Field(ge=0, lt=100)] = 90
    """High-entropy positions are those above this percentile, in the original model."""
    epochs_a: PositiveInt = 10
    """Epochs of phase A, in which Adam trains the vectors alone."""
    rate_a: PositiveFloat = 3e-4
    """The learning rate of phase A."""
    epochs_b: PositiveInt = 10
    """Epochs of phase B, in which AdamW trains the weights too."""
    rate_b: PositiveFloat = 1e-5
    """The learning rate of phase B."""
    check_every: PositiveInt | None = None
    """Epochs of phase B between measurements. The last epoch is always measured."""
    passages: PositiveInt = 512
    """Training passages in an epoch. Each seed draws its own."""
    batch: PositiveInt = 16
    """Passages in one step."""
    length: Annotated[int, Field(ge=4)] | None = None
    """Tokens in a passage. By default 128, a character model's context, or 24 at smoke scale."""
    test_passages: PositiveInt = 200
    """Passages from the test documents, on which dark matter and loss are measured."""
    samples: PositiveInt = 16
    """Continuations drawn at each measurement."""
    sample_length: Annotated[int, Field(ge=5)] = 96
    """Tokens in a continuation."""
    seeds: Annotated[int, Field(ge=1, le=100)] = 3
    """How many runs. An interval takes at least 3."""
    first_seed: NonNegativeInt = 0
    """The number of the first run's seed."""

    @property
    def steps_per_epoch(self) -> int:
        return -(-self.passages // self.batch)

    @model_validator(mode="before")
    @classmethod
    def _with_the_experiments_defaults(cls, given: Any) -> Any:
        experiment = given.get("experiment", 4) if isinstance(given, dict) else None
        if not isinstance(experiment, int | str) or experiment not in REPORTED:
            return given
        reported = REPORTED[experiment]
        smoke = _SMOKE | ({"check_every": 1} if "check_every" in reported else {})
        reduced = {"smoke": smoke, "quick": _QUICK[experiment]}
        return reported | reduced.get(str(given.get("size")), {}) | given


def size_note(params: ScaffoldParams, length: int, *, tuned: bool) -> str:
    """How the run compares with the report's. `tuned` says whether it went on to phase B."""
    source = ScaffoldParams(experiment=params.experiment)

    def phases(of: ScaffoldParams) -> str:
        second = f" and phase B {of.epochs_b} at {of.rate_b:g}" if tuned else ""
        return f"phase A has {of.epochs_a} epochs at a rate of {of.rate_a:g}{second}"

    steps = params.steps_per_epoch
    return (
        f"In each of {params.seeds} seeds, an epoch is {steps} steps over {params.passages} "
        f"passages of {length} tokens ({params.passages * length:,} in all); {phases(params)}. "
        f"In the report's experiment, {phases(source)}, on a novel of 1,350,000 characters; "
        "it gives no epoch size."
    )
