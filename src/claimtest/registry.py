"""Things looked up by name, which register themselves when their module is imported."""

import pkgutil
from collections.abc import Iterator, Mapping
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import TypeVar

from claimtest.errors import Ordered

T = TypeVar("T")

STUDIES = "claimtest.studies"


@cache
def _import_all(package: str) -> None:
    """A study's `engine` is passed over, since it imports torch and registers nothing."""
    if find_spec(package) is not None:
        for module in pkgutil.walk_packages(import_module(package).__path__, f"{package}."):
            if ".engine." not in module.name:
                import_module(module.name)


class Registry(Mapping[str, T], Ordered):
    """A mapping that first imports every module of `packages` and of the studies, so that no list
    of them is kept. Its names come in order: the workspace's, the general ones, each study's."""

    def __init__(self, *packages: str, studies: bool = True) -> None:
        self._packages = (*packages, *[STUDIES] * studies)
        self._entries: dict[str, T] = {}
        self._shipped: dict[str, str] = {}
        self._replaced: set[str] = set()

    def add(self, name: str, entry: T, module: str) -> None:
        """Register `entry`. One from a workspace's module replaces a shipped one of that name."""
        if module.startswith(tuple(f"{package}." for package in self._packages)):
            if self._shipped.setdefault(name, module) != module:
                raise ValueError(f'{module} and {self._shipped[name]} both register "{name}"')
            self._entries.setdefault(name, entry)
        else:
            self._entries[name] = entry
            self._replaced.add(name)
        names = sorted(self._entries, key=lambda each: (*rank(self.family(each)), each))
        self._entries = {each: self._entries[each] for each in names}

    def ships(self, name: str) -> bool:
        """Whether the entry is claimtest's own."""
        return name in self._shipped and name not in self._replaced

    def family(self, name: str) -> str:
        """`workspace`, `general`, or the name of the study that the entry belongs to."""
        if not self.ships(name):
            return "workspace"
        module = self._shipped[name]
        return module.split(".")[2] if module.startswith(f"{STUDIES}.") else "general"

    def _all(self) -> dict[str, T]:
        for package in self._packages:
            _import_all(package)
        return self._entries

    def __getitem__(self, name: str) -> T:
        return self._all()[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._all())

    def __len__(self) -> int:
        return len(self._all())


def rank(family: str) -> tuple[bool, bool, str]:
    """Sorts a workspace's own things first, then the general ones, then each study's."""
    return family != "workspace", family != "general", family
