import numpy as np
import pytest
import torch
from safetensors.torch import save_file

from claimtest.errors import DataError
from claimtest.models.vector_files import read_vectors


def test_both_formats_give_rows_of_vectors(tmp_path):
    np.save(tmp_path / "a.npy", [1, 2])
    save_file({"v": torch.tensor([[1, 2]], dtype=torch.bfloat16)}, tmp_path / "a.safetensors")
    for name in ("a.npy", "a.safetensors"):
        assert read_vectors(tmp_path / name).tolist() == [[1, 2]]


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        (np.array([{}], object), "does not hold one array"),
        (np.array(["1"]), "does not hold one array"),
        (np.ones((2, 2, 2)), "has shape"),
        ([1, np.nan], "NaN"),
        ([[1, 1], [0, 0]], "zero vector"),
    ],
)
def test_other_arrays_are_refused(tmp_path, array, cause):
    np.save(tmp_path / "a.npy", array)
    with pytest.raises(DataError, match=cause):
        read_vectors(tmp_path / "a.npy")


@pytest.mark.parametrize("name", ["a.pt", "a.npy", "a.safetensors"])
@pytest.mark.parametrize("content", [b"", b"not an array at all"])
def test_other_files_are_refused_by_name(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(DataError, match=name):
        read_vectors(tmp_path / name)


def test_a_file_of_several_tensors_is_refused(tmp_path):
    save_file({"a": torch.ones(2), "b": torch.ones(2)}, tmp_path / "a.safetensors")
    with pytest.raises(DataError, match="it has 2 tensors"):
        read_vectors(tmp_path / "a.safetensors")
