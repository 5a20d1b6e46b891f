"""What every steering measure shares, and so what an audit of one can vary."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field

from claimtest.engine.model import Model
from claimtest.errors import ModelError
from claimtest.measures.base import Params
from claimtest.spec.fields import Number, Scale, Text
from claimtest.spec.layers import Layers
from claimtest.stats.estimates import Array

Trees = Annotated[int, Field(ge=1, le=10_000, strict=True)]
Grid = Literal["small", "large"]
Gate = Literal["forest", "none", "keyword", "coordinate"]
Push = Literal[
    "operator",
    "pooled-operator",
    "shuffled-operator",
    "stable-mean",
    "clean-twin",
    "skip",
    "random",
    "random-updates",
]

SCALES: Mapping[Scale, Mapping[str, Any]] = {
    "smoke": {"class_trees": 10, "policy_trees": 8},
    "quick": {"class_trees": 100, "policy_trees": 80},
}


class ControllerParams(Params):
    operator: Layers = "edit-operator"
    """The blocks whose output is blended with the transition operator's."""
    precursor: Layers = "edit-precursor"
    """The blocks at which the precursor direction is added."""
    decision: Layers = "edit-decision"
    """The layers whose margins make the coordinate."""
    transition: Literal["published", "aligned"] = "published"
    """`published` fits block l's operator on the step after it, as the authors' code does.
    `aligned` fits it on the step that it replaces."""
    goal: Literal["lead", "competitor"] = "lead"
    """The answer steered towards. `competitor` fits the operator on closure prompts."""
    grid: Grid = "large"
    """The actions. `small` labels by the shift in the coordinate, `large` by the output's."""
    features: Literal["all", "unfinished"] = "all"
    """`unfinished` hides from the forests what is known only once the pass has ended."""
    class_trees: Trees = 250
    """The size of the forest that tells the classes apart."""
    policy_trees: Trees = 200
    """The size of the forest that chooses actions."""
    hold_out: Text = "split"
    """`split`, or a column such as `wording` or `pair`, a third of whose values are the test."""
    gate: Gate = "forest"
    """What picks the prompts to steer: the class forest, nothing, words found only in closure
    prompts, or the nearer mean of the coordinate."""
    dose: Literal["policy", "usual", "largest"] = "policy"
    """The policy forest's actions, or one for all: the commonest on closure prompts, or the last
    of the grid."""
    spare_dose: Annotated[Number, Field(ge=0)] = 0.0
    """The policy's dose at a precursor block outside the operator's window, where it has no row."""
    push: Push = "operator"
    """What the chosen actions apply. The gate and the policy stay as fitted for the operator."""


class UngatedParams(ControllerParams):
    """The paper's first experiment, which moves the coordinate and not the output."""

    grid: Grid = "small"
    """The actions. `small` labels by the shift in the coordinate, `large` by the output's."""
    gate: Gate = "none"
    """What picks the prompts to steer. With `none` the policy decides alone."""
    spare_dose: Annotated[Number, Field(ge=0)] = 0.3
    """The policy's dose at a precursor block outside the operator's window, where it has no row."""


@dataclass(frozen=True)
class Windows:
    operator: list[int]
    precursor: list[int]
    decision: list[int]

    @classmethod
    def of(cls, model: Model, params: ControllerParams) -> Self:
        decision, last = model.layers(params.decision), model.shape.depth - 1

        def edited(name: str, layers: Layers) -> list[int]:
            # Rescaled to a shallow model, a default window would run into the decision window.
            rescaled = layers == f"edit-{name}" and layers not in model.card.windows
            found = [each for each in model.layers(layers) if not (rescaled and each in decision)]
            if not found or found[0] < 1 or found[-1] >= last:
                raise ModelError(
                    f"the {name} window of {model.name} is {found}; it needs one or more blocks, "
                    f'within 1..{last - 1}. Set "{name}" under the measure.'
                )
            return found

        operator = edited("operator", params.operator)
        return cls(operator, edited("precursor", params.precursor), decision)

    @property
    def edited(self) -> list[int]:
        return sorted({*self.operator, *self.precursor})

    @property
    def live(self) -> Array:
        """(edited layers, 2): whether an action's weight and its dose apply there."""
        return np.stack([np.isin(self.edited, each) for each in (self.operator, self.precursor)], 1)
