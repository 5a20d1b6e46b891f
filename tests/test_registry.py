import pytest

from claimtest.registry import Registry


def test_a_workspaces_entry_comes_first_and_two_shipped_ones_cannot_share_a_name():
    registry = Registry("claimtest.spec")
    registry.add("x", "mine", "conftest")
    registry.add("x", "shipped", "claimtest.spec.a")
    assert registry["x"] == "mine"
    with pytest.raises(ValueError, match='both register "x"'):
        registry.add("x", "another", "claimtest.spec.b")


def test_names_are_listed_by_family_and_then_by_name_whenever_they_were_added():
    registry = Registry("claimtest.spec")
    for name, module in [("a", "studies.one.x"), ("d", "spec.x"), ("c", "spec.x"), ("b", "spec.x")]:
        registry.add(name, None, f"claimtest.{module}")
    assert list(registry) == ["b", "c", "d", "a"]
    registry.add("d", None, "conftest")
    assert list(registry) == ["d", "b", "c", "a"]
