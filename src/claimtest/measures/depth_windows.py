"""The windows of layers in which two models are compared: all, early and late."""

from claimtest.engine.model import Model
from claimtest.measures.base import Params
from claimtest.spec.layers import Layers


class WindowParams(Params):
    layers: Layers = "all"
    """The layers averaged over."""
    early: Layers = "0..30%"
    """The early layers."""
    late: Layers = "70%..last"
    """The late layers."""

    def windows(self, model: Model) -> list[list[int]]:
        return [model.layers(window) for window in (self.layers, self.early, self.late)]
