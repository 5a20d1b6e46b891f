"""Things looked up by name, which register themselves when their module is imported."""

import pkgutil
from collections.abc import Iterator, Mapping
from functools import cache
from importlib import import_module
from typing import TypeVar

T = TypeVar("T")


@cache
def _import_all(package: str) -> None:
    for module in pkgutil.walk_packages(import_module(package).__path__, f"{package}."):
        import_module(module.name)


class Registry(Mapping[str, T]):
    """A mapping that first imports every module of `package`, so no list of them is kept."""

    def __init__(self, package: str) -> None:
        self._package = package
        self._entries: dict[str, T] = {}
        self._shipped: dict[str, str] = {}
        self._replaced: set[str] = set()

    def add(self, name: str, entry: T, module: str) -> None:
        """Register `entry`. One from a workspace's module replaces a shipped one of that name."""
        if module.startswith(f"{self._package}."):
            if self._shipped.setdefault(name, module) != module:
                raise ValueError(f'{module} and {self._shipped[name]} both register "{name}"')
            self._entries.setdefault(name, entry)
        else:
            self._entries[name] = entry
            self._replaced.add(name)

    def ships(self, name: str) -> bool:
        """Whether the entry is claimtest's own."""
        return name in self._shipped and name not in self._replaced

    def __getitem__(self, name: str) -> T:
        _import_all(self._package)
        return self._entries[name]

    def __iter__(self) -> Iterator[str]:
        _import_all(self._package)
        return iter(sorted(self._entries))

    def __len__(self) -> int:
        _import_all(self._package)
        return len(self._entries)
