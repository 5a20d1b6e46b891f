import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from claimtest.errors import ClaimtestError
from claimtest.report.files import read_evidence, write_evidence
from claimtest.report.merging import merge
from report.rows import audit, claim, error, evidence, with_text_everywhere


@pytest.mark.parametrize("text", ['a "b"\nc é', "plain"])
def test_written_evidence_reads_back_equal(tmp_path, text):
    rows = with_text_everywhere(text).results
    written = write_evidence(tmp_path, rows)
    assert written.results == rows
    assert read_evidence(tmp_path) == read_evidence(tmp_path / "evidence.json") == written


@pytest.mark.parametrize("rows", [[], [audit()], [claim(statistics={"ratio": {"value": None}})]])
def test_every_format_is_written_however_little_there_is(tmp_path, rows):
    write_evidence(tmp_path, rows)
    suffixes = {path.suffix for path in tmp_path.glob("evidence.*") if path.stat().st_size}
    assert suffixes == {".json", ".md", ".csv", ".html", ".tex"}
    assert read_evidence(tmp_path).results == rows


def test_the_json_has_a_row_a_line_with_its_fixed_keys_and_no_other_defaults(tmp_path):
    write_evidence(tmp_path, [claim(model="b"), claim(model="a", statistics={"x": {"value": 1}})])
    text = (tmp_path / "evidence.json").read_text()
    assert json.loads(text)["format"] == 1
    first = json.loads(text.splitlines()[1].rstrip(","))
    assert (first["model"], first["audit"], first["scale"]) == ("a", None, "quick")
    assert first["statistics"] == {"x": {"value": 1, "low": None, "high": None}}
    assert "figures" not in first


ROW = '{"claim":"a","model":"m","verdict":"error","reason":""}'


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "cannot read evidence"),
        ('{"format":1,"resu', "not JSON"),
        ("[" * 100_000, "not JSON"),
        ("{}", "not evidence"),
        ('{"format":2,"rows":[]}', "upgrade claimtest"),
        ('{"format":1,"results":[{"claim":"a"}]}', "damaged evidence at results.0.model"),
        (f'{{"format":1,"results":[{ROW},{ROW}]}}', "2 rows for a m"),
    ],
    ids=["missing", "cut", "deep", "other", "newer", "incomplete", "doubled"],
)
def test_unreadable_evidence_names_the_file_and_the_cause(tmp_path, content, message):
    if content is not None:
        (tmp_path / "evidence.json").write_text(content)
    with pytest.raises(ClaimtestError, match=rf"evidence\.json: .*{message}"):
        read_evidence(tmp_path)


def test_the_later_row_wins_and_other_rows_are_kept_in_order():
    later = claim(verdict="refuted")
    merged = merge(evidence(claim(claim="z"), audit(), claim()), evidence(later))
    assert merged.results == [later, audit(), claim(claim="z")]


@pytest.mark.parametrize(
    "change",
    [{"scale": "full"}]
    + [{"provenance": {f"{part}_digest": "new"}} for part in ("claim", "data", "model")],
)
def test_audits_of_a_claim_that_was_rerun_differently_are_dropped(change):
    earlier = evidence(claim(), audit("old"), audit("old", model="pythia"))
    merged = merge(earlier, evidence(claim(**change), audit("new", **change)))
    assert [row.key[1:] for row in merged.results] == [
        ("gpt2", ""),
        ("gpt2", "new"),
        ("pythia", "old"),
    ]


def test_evidence_replaced_by_an_error_stays_under_runs_even_if_it_came_from_git(tmp_path):
    rows = [claim(provenance={"model_digest": "abc"}), audit()]
    write_evidence(tmp_path, rows)
    for path in (tmp_path / "runs").iterdir():
        path.unlink()
    assert write_evidence(tmp_path, [error()]).results == [error()]
    assert rows in [read_evidence(path).results for path in (tmp_path / "runs").iterdir()]


def test_a_damaged_file_is_left_alone_and_the_run_is_still_saved(tmp_path):
    (tmp_path / "evidence.json").write_text("<<<<<<< HEAD")
    with pytest.raises(ClaimtestError, match="This run's rows are in"):
        write_evidence(tmp_path, [claim()])
    assert (tmp_path / "evidence.json").read_text() == "<<<<<<< HEAD"
    assert [read_evidence(path) for path in (tmp_path / "runs").iterdir()] == [evidence(claim())]


def test_a_folder_that_cannot_be_made_is_a_clear_error(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(ClaimtestError, match="--evidence=DIR"):
        write_evidence(tmp_path / "file", [claim()])


def test_runs_at_once_keep_each_others_rows(tmp_path):
    rows = [claim(claim=f"c{index}") for index in range(8)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda row: write_evidence(tmp_path, [row]), rows))
    assert read_evidence(tmp_path).results == rows
    assert len(list((tmp_path / "runs").iterdir())) == 8


def test_reports_import_no_heavy_library():
    code = (
        "import sys; from claimtest.report import baseline, files, findings, terminal;"
        "print({'torch', 'transformers', 'sklearn', 'scipy', 'matplotlib'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
