from dataclasses import InitVar, dataclass, make_dataclass
from functools import cached_property

import numpy as np
import pytest

from claimtest.digests import digest


@dataclass
class Scaled:
    values: object
    factor: InitVar[int] = 1

    def __post_init__(self, factor):
        self.factor = factor

    @cached_property
    def total(self):
        return self.factor * np.sum(self.values)


def test_a_dataclass_is_keyed_on_its_class_and_all_that_it_holds():
    first, second = (make_dataclass(name, ["values"], slots=True) for name in "AB")
    different = [first(1), first(2), second(1), {"values": 1}, first(first(1)), first(first(2))]
    different += [Scaled(1), Scaled(1, factor=2)]
    assert len(set(map(digest, different))) == len(different)


def test_what_a_dataclass_has_cached_leaves_its_key_alone():
    used = Scaled(np.arange(3), 2)
    assert (used.total, digest(used)) == (6, digest(Scaled(np.arange(3), 2)))


@pytest.mark.parametrize("value", [Scaled(len), Scaled])
def test_what_cannot_be_hashed_is_refused_and_not_passed_over(value):
    with pytest.raises(TypeError, match="cannot key"):
        digest(value)
