"""The audit file: a claim's measure run again with something changed."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from claimtest.spec.claim import Settings
from claimtest.spec.fields import Draws, Number, Strict, Text

SIGNIFICANCE = 0.05

Expectation = Literal["holds", "halves", "outranks", "reports"]


class Audit(Strict):
    """A control that any claim can name, if its measure has what the audit varies."""

    format: Literal[1] = 1
    question: Text
    """What the audit asks, in one sentence."""
    vary: Annotated[Settings, Field(min_length=1)]
    """`weights: untrained`, `data`, or any parameters of the measure."""
    expect: Expectation
    """What must happen for the claim to survive. `reports` only shows the variant."""
    share: Annotated[Number, Field(gt=0, le=1)] = 0.5
    """For `halves`: the variant must keep less than this share of the effect."""
    draws: Draws = 50
    """For `outranks`: how many variants are drawn."""
    statistic: Text | None = None
    """For `halves` and `outranks`: the statistic compared; by default, the claim's effect."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        uses = {
            "share": ["halves"],
            "draws": ["outranks"],
            "statistic": ["halves", "outranks", "reports"],
        }
        for key, expectations in uses.items():
            if key in self.model_fields_set and self.expect not in expectations:
                raise ValueError(f'"{key}" has no effect with "expect: {self.expect}"')
        if 1 / (1 + self.draws) > SIGNIFICANCE:
            raise ValueError(f"{self.draws} draws cannot reach p = {SIGNIFICANCE}; use 19 or more")
        return self
