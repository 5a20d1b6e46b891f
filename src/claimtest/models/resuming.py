"""Training that goes on from its last checkpoint after a kill, to the same result."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import torch
from torch import Tensor
from torch.optim import Optimizer

from claimtest.progress import track
from claimtest.store import Store

T = TypeVar("T")

SECONDS_BETWEEN_SAVES = 60.0


@dataclass(frozen=True)
class Checkpoint:
    """One entry in the store, which each save replaces and the end of the run removes."""

    store: Store
    key: str
    label: str
    """Names the run on its progress bar."""

    def run(
        self,
        stage: Callable[[int], T],
        count: int,
        optimizer: Optimizer,
        tensors: Sequence[Tensor],
        finished: Callable[[list[T]], bool] = lambda _: False,
    ) -> list[T]:
        """What `stage` returns for 0, 1, ... until `count` or `finished`.

        A stage may depend only on its number, `optimizer` and `tensors`, and so on no random
        generator that an earlier stage has used.
        """
        records: list[T] = self._restore(optimizer, tensors)
        saved = time.monotonic()
        for number in track(range(len(records), count), self.label):
            records.append(stage(number))
            if number + 1 == count or finished(records):
                break
            if time.monotonic() - saved >= SECONDS_BETWEEN_SAVES:
                self._save(records, optimizer, tensors)
                saved = time.monotonic()
        self.store.path(self.key).unlink(missing_ok=True)
        return records

    def _save(self, records: list[Any], optimizer: Optimizer, tensors: Sequence[Tensor]) -> None:
        moments = {
            str(index): {name: value.numpy(force=True) for name, value in state.items()}
            for index, state in optimizer.state_dict()["state"].items()
        }
        arrays = [tensor.numpy(force=True) for tensor in tensors]
        self.store.write(self.key, {"records": records, "moments": moments, "tensors": arrays})

    @torch.no_grad()
    def _restore(self, optimizer: Optimizer, tensors: Sequence[Tensor]) -> list[Any]:
        if (saved := self.store.read(self.key)) is None:
            return []
        for tensor, array in zip(tensors, saved["tensors"], strict=True):
            tensor.copy_(torch.tensor(array))
        moments = {
            int(index): {name: torch.tensor(array) for name, array in state.items()}
            for index, state in saved["moments"].items()
        }
        optimizer.load_state_dict(optimizer.state_dict() | {"state": moments})
        return saved["records"]
