import os
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module, invalidate_caches
from threading import Barrier

import numpy as np
import pytest

from claimtest import code_digests
from claimtest.code_digests import source_digest
from claimtest.digests import digest
from claimtest.errors import ClaimtestError
from claimtest.store import Store


def test_nested_values_come_back_the_same_cold_or_warm(tmp_path):
    grid = np.arange(6, dtype=np.float32).reshape(2, 3)
    value = {"array": grid.T, "dict": (1, np.float64(0.1), None), "words": np.array(["a", "é"])}
    cold, warm = (Store(tmp_path).remember("key", make) for make in (lambda: value, pytest.fail))
    for found in (cold, warm):
        np.testing.assert_array_equal(found["array"], grid.T, strict=True)
        assert found["dict"] == [1, 0.1, None]
        assert found["words"].tolist() == ["a", "é"]


@pytest.mark.parametrize("kept", [0, 5, -1])
def test_a_truncated_entry_is_computed_again(tmp_path, kept):
    store = Store(tmp_path)
    store.write("key", np.ones(100))
    store.path("key").write_bytes(store.path("key").read_bytes()[:kept])
    assert store.remember("key", lambda: "fresh") == "fresh"


def test_a_failed_computation_stores_nothing(tmp_path):
    with pytest.raises(ZeroDivisionError):
        Store(tmp_path).remember("key", lambda: 1 / 0)
    assert Store(tmp_path).remember("key", lambda: 2) == 2


def test_those_who_want_one_entry_compute_it_once(tmp_path):
    calls, together = [], Barrier(4)

    def ask(_):
        together.wait()
        return Store(tmp_path).remember("key", lambda: calls.append(1) or np.ones(10**6))

    with ThreadPoolExecutor(4) as pool:
        assert [each.sum() for each in pool.map(ask, range(4))] == [10**6] * 4
    assert calls == [1]


def test_a_store_that_cannot_be_written_says_what_to_do(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(ClaimtestError, match="--store=DIR"):
        Store(tmp_path / "file").remember("key", lambda: 1)


def test_values_that_only_look_alike_have_different_keys():
    zeros = np.zeros(4)
    alike = [
        *([[1, 2], [3]], [[1], [2, 3]], [1, 2, 3], ["1", "2", "3"], "[1, 2, 3]", 1, 1.0, True),
        *(zeros, zeros.reshape(2, 2), zeros.astype(np.int64), {"a": 1}, [("a", 1)], None, "None"),
    ]
    assert len({digest(value) for value in alike}) == len(alike)
    assert digest({"a": 1, "b": 2}) == digest({"b": 2, "a": 1})


def test_a_path_is_keyed_on_its_content(tmp_path):
    for name, text in {"a": "same", "b": "same", "c": "other"}.items():
        (tmp_path / name).write_text(text)
    assert digest(tmp_path / "a") == digest(tmp_path / "b") != digest(tmp_path / "c")


def test_code_is_keyed_on_what_it_imports_and_not_on_its_comments(tmp_path, monkeypatch):
    (tmp_path / "lab_measure.py").write_text(
        "def run():\n    from lab_helper import N\n    return N"
    )
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "lab_measure", raising=False)
    invalidate_caches()
    keys = []
    for text in ("N = 1", "N = 1  # one", "N = 2"):
        (tmp_path / "lab_helper.py").write_text(text)
        keys.append(source_digest.__wrapped__(import_module("lab_measure").run))
    assert keys[0] == keys[1] != keys[2]


def test_code_edited_since_the_process_began_is_keyed_apart(monkeypatch):
    settled = source_digest.__wrapped__(digest)
    monkeypatch.setattr(code_digests, "_STARTED", 1.0)
    assert source_digest.__wrapped__(digest) != settled


def test_no_flipped_bit_changes_what_is_read(tmp_path):
    store, value = Store(tmp_path), {"x": np.arange(3.0), "verdict": [1.5, "low"]}
    store.write("key", value)
    whole = store.path("key").read_bytes()
    for bit in range(8 * len(whole)):
        damaged = bytearray(whole)
        damaged[bit // 8] ^= 1 << bit % 8
        store.path("key").write_bytes(damaged)
        assert (found := store.read("key")) is None or repr(found) == repr(value)


@pytest.mark.parametrize("umask", [0o002, 0o077])
def test_entries_and_locks_follow_the_umask(tmp_path, umask):
    before = os.umask(umask)
    try:
        Store(tmp_path).remember("key", lambda: 1)
    finally:
        os.umask(before)
    modes = {file.stat().st_mode & 0o777 for file in tmp_path.rglob("*") if file.is_file()}
    assert modes == {0o666 & ~umask}


def test_rows_are_computed_once_in_any_order_and_again_if_their_pack_is_lost(tmp_path):
    store, asked = Store(tmp_path), []

    def squares(*numbers):
        def compute(places):
            asked.append([numbers[at] for at in places])
            return np.array(asked[-1])[:, None] ** 2

        return store.remember_each("key", [*map(digest, numbers)], compute)[:, 0].tolist()

    assert squares(3, 1, 3) == [9, 1, 9]
    before = set(tmp_path.glob("*.safetensors")) - {store.path("key")}
    assert squares(5, 1, 4, 3) == [25, 1, 16, 9]
    assert squares(4, 3) == [16, 9]
    before.pop().unlink()
    assert squares(1, 5) == [1, 25]
    assert asked == [[3, 1], [5, 4], [1]]
