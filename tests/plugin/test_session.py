import sys
from xml.etree import ElementTree

import pytest

from claimtest.models.weights import Weights
from claimtest.run.runner import Runner


def collected(lab, *args):
    lines = lab.run("--collect-only", "-q", *args).outlines
    return [line.removeprefix("claims/").replace(".yaml", "") for line in lines if "::" in line]


def test_a_run_prints_a_table_and_writes_every_format(lab, no_network):
    lab.claim(audits="[untrained]")
    result = lab.run("-m", "tiny-gpt2", "-v", "--junitxml=junit.xml")
    result.assert_outcomes(passed=2)
    result.stdout.fnmatch_lines(
        ["*::tiny-gpt2 SUPPORTED*", "*paths/order*supported; failed 1 of 1*"]
    )
    claim, audit = lab.rows()
    assert [claim[key] for key in ("claim", "model", "audit")] == ["paths/order", "tiny-gpt2", None]
    ratio = claim["statistics"]["ratio"]
    assert 1.05 < ratio["low"] < ratio["value"] < ratio["high"]
    assert (audit["audit"], audit["verdict"]) == ("untrained", "failed")
    for suffix in ("md", "csv", "html"):
        assert "paths/order" in (lab.path / f"reports/latest/evidence.{suffix}").read_text()
    properties = ElementTree.parse(lab.path / "junit.xml").iter("property")
    assert {"name": "verdict", "value": "supported"} in [each.attrib for each in properties]


def test_marks_select_by_model_folder_tag_and_audit(lab):
    lab.claim(audits="[untrained]", more="tags: [quick-look]")
    lab.claim("other/limited", more="models: [tiny-qwen]")
    lab.claim("other/slow", more="opt_in: long")
    assert collected(lab, "-m", "gpt2") == ["paths/order::gpt2", "paths/order::gpt2[untrained]"]
    assert collected(lab, "-m", "gpt2 and quick-look and not audit") == ["paths/order::gpt2"]
    assert collected(lab, "-m", "gpt2 and long") == ["other/slow::gpt2"]
    assert collected(lab, "-m", "tiny-qwen and other") == [
        "other/limited::tiny-qwen",
        "other/slow::tiny-qwen",
    ]
    assert len(collected(lab, "-m", "tiny and paths and not audit")) == 5
    assert collected(lab, "--model=org/name", "-m", "audit") == ["paths/order::org/name[untrained]"]


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ([], "*name the models to run on*"),
        (["-m", "not audit"], "*name the models to run on*"),
        (["-m", "tiny or qwenn"], '*unknown word "qwenn"; did you mean "qwen"?'),
    ],
)
def test_naming_no_model_or_an_unknown_word_lists_the_choices(lab, args, message):
    lab.claim()
    result = lab.run(*args)
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    result.stderr.fnmatch_lines([message, "*gpt2, gpu, llama, pythia, qwen*"])


@pytest.mark.parametrize("option", ["--data=gone.csv", "--baseline=gone", "--device=GPU 0"])
def test_a_bad_option_stops_the_run_before_any_work(lab, option):
    lab.claim()
    assert lab.run("-m", "tiny", option).ret == pytest.ExitCode.USAGE_ERROR


def test_mistakes_in_several_files_are_shown_together(lab):
    lab.claim("a", threshold="high")
    lab.claim("b", audits="[nothing]")
    result = lab.run("-m", "tiny")
    result.stdout.fnmatch_lines(
        ["claims/a.yaml:5: above: *", 'claims/b.yaml:6: unknown audit "nothing"*']
    )
    result.stdout.no_fnmatch_line("*Traceback*")


def test_on_a_trained_model_only_supported_survived_and_moot_pass(lab):
    lab.claim("true", audits="[untrained]")
    lab.claim("false", threshold=50, audits="[untrained]")
    result = lab.run("-m", "trained")
    result.assert_outcomes(passed=2, failed=2)
    result.stdout.fnmatch_lines(["claims/false.yaml:4: refuted: ratio is *, not above 50."])
    assert [row["verdict"] for row in lab.rows()] == ["refuted", "moot", "supported", "failed"]


@pytest.mark.parametrize(
    ("on_random", "threshold", "passes"),
    [
        ("any", 50, True),
        ("absent", 50, True),
        ("absent", 1, False),
        ("present", 1, True),
        ("present", 50, False),
    ],
)
def test_on_random_weights_a_claim_must_agree_with_on_random(lab, on_random, threshold, passes):
    lab.claim(threshold=threshold, more=f"on_random: {on_random}")
    lab.run("-m", "tiny-gpt2").assert_outcomes(passed=passes, failed=not passes)


def test_with_a_baseline_only_a_change_fails(lab, monkeypatch):
    lab.claim(threshold=50)
    lab.run("-m", "trained", "--evidence=recorded")
    against = "-m", "trained", "--baseline=recorded"
    result = lab.run(*against)
    result.assert_outcomes(xfailed=1)
    assert result.ret == 0
    lab.run(*against, "--scale=full").assert_outcomes(failed=1)

    recorded = lab.path / "recorded/evidence.json"
    kept = recorded.read_text()
    recorded.write_text(kept.replace('"refuted"', '"inconclusive"'))
    lab.run(*against).stdout.fnmatch_lines(["*the baseline has inconclusive; now refuted*"])

    recorded.write_text(kept.replace('"refuted"', '"error"'))
    monkeypatch.setattr("claimtest.run.runner.judge_claim", None)
    lab.run(*against).assert_outcomes(failed=1)


def test_a_changed_threshold_loads_no_model_and_is_flagged(lab, monkeypatch):
    lab.claim(threshold=50, audits="[untrained]")
    lab.run("-m", "trained", "--evidence=recorded")
    lab.claim(threshold=1, audits="[untrained]", more="because: Other prose.")
    for loader in ("load", "config", "tokenizer"):
        monkeypatch.delattr(Weights, loader)
    lab.run("-m", "trained", "--baseline=recorded")
    claim, audit = lab.rows()
    assert (claim["verdict"], audit["verdict"]) == ("supported", "failed")
    assert "above 50" in claim["baseline_change"]


def test_a_model_that_cannot_load_fails_alone(lab, checkpoint):
    lab.claim()
    lab.run("--model=./gone", f"--model=qwen={checkpoint}").assert_outcomes(passed=1, failed=1)
    gone, moved = lab.rows()
    assert (gone["verdict"], "does not exist" in gone["reason"]) == ("error", True)
    assert (moved["model"], moved["scale"]) == ("qwen", "full")


def test_data_replaces_the_claims_own(lab):
    lab.claim()
    lab.write("mine.jsonl", "".join(f'{{"prompt": "line {n} here"}}\n' for n in range(7)))
    lab.run("-m", "tiny-gpt2", "--data=mine.jsonl")
    (row,) = lab.rows()
    assert (row["provenance"]["data"], row["statistics"]["ratio"]["n"]) == ("mine.jsonl", 7)
    assert row["command"].endswith("--data=mine.jsonl")


def test_rows_finished_before_ctrl_c_are_written(lab, monkeypatch):
    lab.claim(audits="[untrained]")
    run = Runner.run

    def interrupted(self, job):
        if job.audit:
            raise KeyboardInterrupt
        return run(self, job)

    monkeypatch.setattr(Runner, "run", interrupted)
    assert lab.run("-m", "tiny-gpt2", no_reraise_ctrlc=True).ret == pytest.ExitCode.INTERRUPTED
    assert [row["verdict"] for row in lab.rows()] == ["supported"]


def test_a_claim_with_a_slip_in_its_name_is_not_taken_for_another(lab):
    lab.claim("x")
    (lab.path / "claims/x.yml").write_text((lab.path / "claims/x.yaml").read_text())
    lab.run("-m", "tiny").stdout.fnmatch_lines(['*claims/x.yaml is "x" too'])


def test_collecting_imports_no_torch(lab):
    lab.claim(audits="[untrained]")
    script = (
        "import sys, pytest; pytest.main(['claims', '-m', 'tiny or qwen', '--collect-only', '-q']);"
        "print('heavy:', {'torch', 'transformers', 'sklearn', 'scipy.stats'} & set(sys.modules))"
    )
    result = lab.pytester.run(sys.executable, "-c", script)
    result.stdout.fnmatch_lines(["12 tests collected*", "heavy: set()"])


def test_a_project_that_has_not_opted_in_is_untouched(lab):
    lab.claim()
    (lab.path / "conftest.py").unlink()
    assert lab.pytester.runpytest_inprocess("claims").ret == pytest.ExitCode.NO_TESTS_COLLECTED


def test_an_audit_made_easier_to_survive_is_flagged(lab):
    lab.claim(audits="[untrained]")
    lab.run("-m", "trained", "--evidence=recorded")
    easier = "question: Does it?\nvary: {weights: untrained}\nexpect: halves\nshare: 0.9"
    lab.write("audits/untrained.yaml", easier)
    lab.run("-m", "trained", "--baseline=recorded").assert_outcomes(passed=1, failed=1)
    assert "moved from 0.5 to 0.9" in lab.rows()[1]["baseline_change"]
