import csv

import numpy as np
import pytest

from claimtest.plugin.exporting import file_of
from report.rows import claim

PROMPTS = ["=1+1 is two", 'she said "no", twice', "-3 is less", "the cat sat", "a dog ran off"]
SIZES = """\
statement: States have a length.
data: texts.csv
measure: state-size
require:
  first_norm_ratio: {above: 0}
audits: [untrained]
"""


@pytest.fixture
def sizes(lab):
    lab.write("claims/own/sizes.yaml", SIZES)
    with (lab.path / "claims/own/texts.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["prompt"], *([prompt] for prompt in PROMPTS)])
    return lab


def exported(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


def test_a_claim_and_its_audit_each_export_the_values_behind_their_statistics(sizes):
    result = sizes.run("-m", "tiny-gpt2", "--export=out")
    result.stdout.fnmatch_lines(["Exported: 2 files in out"])
    files, means = exported(sizes.path / "out"), []
    for name in "tiny-gpt2", "tiny-gpt2+untrained":
        lines = list(csv.DictReader(files[f"own/sizes/{name}.csv"].splitlines()))
        assert [line["prompt"] for line in lines] == [
            "'" * (prompt[0] in "=-") + prompt for prompt in PROMPTS
        ]
        means.append(np.mean([float(line["norm"]) for line in lines]))
    assert means == pytest.approx([row["statistics"]["norm"]["value"] for row in sizes.rows()])
    assert means[0] != means[1]


def test_two_workers_export_what_one_process_does(sizes):
    sizes.run("-m", "tiny-gpt2 or tiny-llama", "--export=serial")
    result = sizes.run("-m", "tiny-gpt2 or tiny-llama", "--export=out", "-n", "2")
    result.stdout.fnmatch_lines(["Exported: 4 files in out"])
    assert exported(sizes.path / "out") == exported(sizes.path / "serial")


def test_a_measure_without_values_leaves_no_file_not_even_an_earlier_runs(sizes):
    sizes.claim("paths/order")
    sizes.write("out/paths/order/tiny-gpt2.csv", "stale")
    sizes.write("out/paths/order/gpt2.csv", "another model's")
    result = sizes.run("-m", "tiny-gpt2", "--export=out")
    result.stdout.fnmatch_lines(
        ["No per-prompt values, and so no file, for 1 row: path-alignment."]
    )
    assert list(exported(sizes.path / "out/paths")) == ["order/gpt2.csv"]


def test_an_export_that_cannot_be_written_fails_the_run_and_spares_the_evidence(sizes):
    sizes.write("out", "a file, not a folder")
    result = sizes.run("-m", "tiny-gpt2", "--export=out")
    result.stdout.fnmatch_lines(["The export is incomplete: *", "*another --export=DIR."])
    assert (result.ret, len(sizes.rows())) == (pytest.ExitCode.INTERNAL_ERROR, 2)


@pytest.mark.parametrize(
    ("model", "audit", "name"),
    [("a/b", None, "a%2Fb"), ("../a", None, "..%2Fa"), ("a+b", None, "a%2Bb"), ("a", "b", "a+b")],
)
def test_each_model_and_audit_has_a_file_of_its_own_in_the_claims_folder(model, audit, name):
    row = claim().model_copy(update={"claim": "x/y", "model": model, "audit": audit})
    assert file_of(row) == f"x/y/{name}.csv"
