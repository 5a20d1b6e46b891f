"""The parameters that the short forms of `effect` share."""

from typing import Annotated, Any, Literal

from pydantic import Field

from claimtest.language.bases import Basis
from claimtest.language.draws import RandomComponents, RandomDirections
from claimtest.language.edits import PlaceEdit
from claimtest.language.experiments import Experiment
from claimtest.language.places import Heads
from claimtest.language.positions import Positions
from claimtest.language.splits import Split
from claimtest.measures.plans import OfAnyMetric
from claimtest.spec.fields import InputPath, Text
from claimtest.spec.layers import Layers


class ShortForm(OfAnyMetric):
    positions: Positions = "last"
    """The tokens edited. `last` (the prompt's last) and `all` go on through the answer. Numbers,
    a range such as `1..-1` and `{of: COLUMN}` name tokens of the prompt, counting any BOS."""


class ComponentParams(RandomComponents, ShortForm):
    heads: Heads = []
    """Attention heads, as `L9H6`: head 6 of block 9, both counted from 0."""
    layers: Layers | None = None
    """In place of `heads`: the blocks whose `site` is replaced."""
    site: Literal["block", "attention", "mlp"] = "block"
    """With `layers`: the whole block, or the output of its attention or its MLP."""
    attention: Literal["live", "frozen"] = "live"
    """`frozen` holds other heads at their own outputs, leaving the direct paths to the logits."""
    map: bool = False
    """Whether the figure also shows every component of the kind, replaced alone."""

    def setting(self, source: object, **changes: Any) -> list[Experiment]:
        if not self.heads and self.layers is None:
            raise ValueError('name either "heads" or "layers"')
        place = self.fields("heads", "layers", "site", "positions") | changes
        edits, hold = (
            {"edit": PlaceEdit(**place, set=source)},
            ["heads"] * (self.attention == "frozen"),
        )
        return [Experiment(edits=edits, hold=hold, **self.fields("metric", "map"))]


class DirectionParams(RandomDirections, ShortForm):
    layers: Layers = "50%"
    """The blocks whose output is edited."""
    vector: InputPath | None = None
    """A .npy or .safetensors file. Without one, each layer's vector is fitted: the mean last-token
    state of training rows in class `toward`, less that of the others."""
    label: Text = "class"
    """For a fitted vector: the column of classes."""
    toward: Text | None = None
    """For a fitted vector: the class that it points to. By default, the first row's."""
    folds: Annotated[int, Field(ge=2, le=100)] = 5
    """Without a `split` column, each of this many blocks of groups is fitted on the others."""

    @property
    def basis(self) -> Basis:
        if self.vector:
            return Basis(file=self.vector)
        return Basis(**self.fields("label", "toward"), fit_at={"positions": "last"})

    def experiment(self, **operation: Any) -> Experiment:
        edit = PlaceEdit(**self.fields("layers", "positions"), **operation)
        return Experiment(metric=self.metric, edits={"edit": edit}, split=Split(folds=self.folds))
