"""Run work on the fastest executor that can serve it, and that is right for the model."""

from collections.abc import Callable, Sequence
from typing import Any

from numpy.typing import NDArray

from claimtest.engine import plain
from claimtest.engine.memory import falling_back
from claimtest.engine.requests import Intervention, Read
from claimtest.engine.tree import edits, passes
from claimtest.models.network import Network
from claimtest.spec.tokens import Tokens

Arrays = list[NDArray[Any]]


def capture(
    network: Network, prompts: Sequence[Tokens], read: Read, keep_from: int | None = None
) -> NDArray[Any]:
    """What `read` names, prompt by prompt and then position by position: (rows, layers, width)."""

    def on_a_tree() -> Arrays:
        return [passes.capture(network, prompts, read, keep_from)]

    return _on_either(network, prompts, [Intervention([])], read, on_a_tree)[0]


def intervene(
    network: Network, prompts: Sequence[Tokens], interventions: Sequence[Intervention], read: Read
) -> Arrays:
    """For each intervention, what `read` names, case by case and then position by position."""
    work = network, prompts, interventions, read
    return _on_either(*work, lambda: edits.intervene(*work))


def _on_either(
    network: Network,
    prompts: Sequence[Tokens],
    interventions: Sequence[Intervention],
    read: Read,
    on_a_tree: Callable[[], Arrays],
) -> Arrays:
    for layer in read.layers:
        network.joint(layer, read.site)

    def in_the_present_layout() -> Arrays:
        if network.mode == "tree" and read.site != "pattern":
            return on_a_tree()
        return plain.intervene(network, prompts, interventions, read)

    return falling_back(network, in_the_present_layout)
