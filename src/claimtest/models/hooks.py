"""Temporary changes to modules. Each undoes itself, and only itself, even on an error."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

import torch
from torch import Tensor, nn

Watcher = Callable[[Tensor], Tensor | None]
"""Sees a tensor, and may return one to stand in its place."""


def hidden_of(output: Any) -> Tensor:
    """The states in a module's output, which is a tensor or a tuple that starts with one."""
    return output if isinstance(output, Tensor) else output[0]


def with_hidden(output: Any, hidden: Tensor) -> Any:
    return hidden if isinstance(output, Tensor) else (hidden, *output[1:])


def with_extras(hidden: Tensor, extras: tuple[None, ...] | None) -> Any:
    return hidden if extras is None else (hidden, *extras)


def on_output(module: nn.Module, watch: Watcher) -> AbstractContextManager[object]:
    def hook(_module: nn.Module, _inputs: Any, output: Any) -> Any:
        hidden = watch(hidden_of(output))
        return None if hidden is None else with_hidden(output, hidden)

    return module.register_forward_hook(hook)


def first_input(args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """The states that a module is called with. A few models pass them by name."""
    return args[0] if args else kwargs.get("hidden_states")


def on_input(module: nn.Module, watch: Watcher) -> AbstractContextManager[object]:
    def hook(_module: nn.Module, args: Any, kwargs: Any) -> Any:
        if (hidden := watch(first_input(args, kwargs))) is None:
            return None
        return ((hidden, *args[1:]), kwargs) if args else (args, kwargs | {"hidden_states": hidden})

    return module.register_forward_pre_hook(hook, with_kwargs=True)


@contextmanager
def on_call(
    module: nn.Module, keep: Callable[[Any], Any], record: Callable[[nn.Module, Any, Any], None]
) -> Iterator[None]:
    """After each call, `record` gets the module, what `keep` made of its input, and its output."""
    kept: list[Any] = []
    with (
        on_input(module, lambda hidden: kept.append(keep(hidden))),
        module.register_forward_hook(lambda _, __, output: record(module, kept.pop(), output)),
    ):
        yield


@contextmanager
def setting(owner: object, name: str, value: object) -> Iterator[None]:
    previous = getattr(owner, name)
    setattr(owner, name, value)
    try:
        yield
    finally:
        setattr(owner, name, previous)


@contextmanager
def standing_in(module: nn.Module, forward: Callable[..., Any]) -> Iterator[None]:
    """Run `forward` in place of the module's own. Its hooks still fire."""
    previous = vars(module).get("forward")
    vars(module)["forward"] = forward
    try:
        yield
    finally:
        del vars(module)["forward"]
        if previous is not None:
            vars(module)["forward"] = previous


def only_on(module: nn.Module, rows: Tensor) -> AbstractContextManager[None]:
    """Run a module that treats each token alone on just these flat rows of (..., width)."""

    def spread(count: int) -> tuple[Tensor, Tensor]:
        return rows, rows.new_zeros(count).index_copy_(0, rows, torch.arange(len(rows)).to(rows))

    return sparing(module, spread)


def sparing(
    module: nn.Module, choose: Callable[[int], tuple[Tensor, Tensor] | None]
) -> AbstractContextManager[None]:
    """The same, for rows that change from call to call.

    `choose` is told how many there are. It gives those to run and, for every row, which of those
    stands for it; or None for all.
    """
    whole = module.forward

    def forward(hidden: Tensor, *args: Any, **kwargs: Any) -> Any:
        flat = hidden.flatten(0, -2)
        # Another tensor, such as Bloom's residual, covers every row.
        several = any(isinstance(each, Tensor) for each in (*args, *kwargs.values()))
        if several or (chosen := choose(len(flat))) is None:
            return whole(hidden, *args, **kwargs)
        rows, places = (each.to(hidden.device) for each in chosen)
        output = whole(flat.index_select(0, rows)[None], *args, **kwargs)
        full = hidden_of(output)[0].index_select(0, places)
        return with_hidden(output, full.view(*hidden.shape[:-1], -1))

    return standing_in(module, forward)
