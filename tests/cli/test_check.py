import json
import subprocess
import sys
from pathlib import Path

import pytest

from claimtest.models.weights import Weights
from planted import save_checkpoint, tiny_model
from small_claims import small_claim, write_errands

CLAIM = """\
statement: A claim.
data: rows.csv
measure: {name: logit-lens}
require:
  logit_difference: {above: 1}
"""
ROWS = "prompt,lead,competitor,split\nab,x,y,train\nabcd,x,y,train\nabc,x,y,test\n"


@pytest.fixture
def write(new_workspace, monkeypatch):
    monkeypatch.setattr(Weights, "load", lambda self: pytest.fail("weights were loaded"))

    def files(claim=CLAIM, rows=ROWS):
        Path("claims/mine.yaml").write_text(claim, encoding="utf-8")
        Path("claims/rows.csv").write_text(rows, encoding="utf-8")

    files()
    return files


def test_mistakes_in_a_claim_its_data_an_audit_and_a_card_come_in_one_pass(claimtest, write):
    write(CLAIM.replace("above", "abvoe"), ROWS + "abcde,x\n")
    for folder in ("audits", "models"):
        Path(folder).mkdir()
        Path(folder, "bad.yaml").write_text("\nnonsense: 1\n")
    said = claimtest("check")
    places = {line.split(": ")[0] for line in said.err.splitlines()}
    assert said.status == 1
    assert places >= {"claims/mine.yaml:5", "claims/rows.csv:5"}
    assert places >= {"audits/bad.yaml:2", "models/bad.yaml:2"}


def test_groups_and_splits_are_previewed(claimtest, write):
    for path in ("claims/mine.yaml", "claims/rows.csv"):
        said = claimtest("check", path)
        assert said.status == 0
        assert "train: 2 rows in 2 groups; test: 1 row in 1 group" in said.out
        assert "under 5 test groups" in said.out


def test_what_is_read_as_typed_but_seldom_meant_is_noted(claimtest, write):
    write(rows=ROWS + "a\xa0z,X,y,test\nabcde ,x,y,test\nab,x,y,train\n")
    said = claimtest("check", "claims/rows.csv")
    assert (
        "invisible character changes the tokens in 1 of the prompts, first at claims/rows.csv:5"
        in said.out
    )
    assert (
        "trailing space changes the tokens in 1 of the prompts, first at claims/rows.csv:6"
        in said.out
    )
    assert '"lead" has "X" and "x"' in said.out
    assert "1 of the rows repeats" in said.out
    assert said.status == 0


def test_a_column_of_ones_own_and_a_lack_of_groups_are_noted(claimtest, write):
    write(rows="prompt,Kind\na,Tool\nb,tool\n")
    said = claimtest("check", "claims/rows.csv").out
    assert '"kind" has "Tool" and "tool"' in said
    assert "Each prompt counts as independent" in said
    write(rows="prompt,group\na,1\nb,1\n")
    assert "independent" not in claimtest("check", "claims/rows.csv").out


@pytest.mark.parametrize(
    ("claim", "cause"),
    [
        (f"```yaml\n{CLAIM}```\n", "remove the ``` lines"),
        (CLAIM.replace("statement: ", "statement:\xa0"), "line 1 has a no-break space"),
        (CLAIM.replace("logit-lens", ""), "name: empty"),
    ],
    ids=["fenced", "no-break space", "no name"],
)
def test_a_pasted_claims_flaw_is_named(claimtest, write, claim, cause):
    write(claim)
    assert cause in claimtest("check").err


def test_a_column_that_the_measure_needs_is_missed(claimtest, write):
    write(rows="prompt,lead\na,b\n")
    assert claimtest("check").err.startswith(
        "claims/mine.yaml:2: rows.csv lacks columns that logit-lens needs: competitor."
    )
    write(CLAIM.replace("logit-lens", "probe, label: leed").replace("logit_difference", "accuracy"))
    assert 'unknown column "leed"; did you mean "lead"?' in claimtest("check").err


def test_a_label_column_that_was_left_at_its_default_is_missed(claimtest, write):
    probe = CLAIM.replace("logit-lens", "probe").replace("logit_difference", "accuracy")
    rows = "prompt,Kind\na,x\nb,y\n"
    write(probe, rows)
    said = claimtest("check")
    assert 'unknown column "class"' in said.err
    assert "`label`, under `measure`" in said.err
    write(probe.replace("probe", "probe, label: Kind"), rows)
    assert claimtest("check").status == 0


def test_tokens_and_memory_are_previewed_without_weights(claimtest, write):
    folder = save_checkpoint(tiny_model(), Path("saved"))
    (folder / "model.safetensors").write_bytes(b"never read")
    said = claimtest("check", "claims/mine.yaml", "--model=saved")
    assert (said.status, said.err) == (0, "")
    # This tokenizer reads one byte a token.
    assert "2 to 4 tokens a prompt, 9 in all" in said.out
    assert 'lead: " " "x"' in said.out
    assert "8 blocks of width 32" in said.out
    assert "memory: needs" in said.out

    (folder / "model.safetensors").unlink()
    assert "has no model*.safetensors" in claimtest("check", "--model=saved").err


@pytest.mark.parametrize(
    ("claim", "rows", "cause"),
    [
        (CLAIM.replace("lens}", "lens, layers: 40}"), ROWS, "within 0..7"),
        (CLAIM, ROWS + "1 " * 600 + "1,x,y,test\n", "the model takes at most 1024"),
    ],
    ids=["a layer", "a long prompt"],
)
def test_a_measure_makes_its_own_checks_against_the_model(claimtest, write, claim, rows, cause):
    write(claim, rows)
    assert claimtest("check").status == 0
    said = claimtest("check", "claims/mine.yaml", "--model=tiny-gpt2")
    assert said.err.startswith("claims/mine.yaml:3: tiny-gpt2: ")
    assert cause in said.err


PAIRS = "prompt,corrupted,lead,competitor,who\na b c,a b c,x,y,b\na b d,a b e f,x,y,a\n"


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ("{name: activation-patching, layers: 1, positions: all}", "rows.csv:3: the edited prompt"),
        ("{name: effect, edits: {e: {heads: all, set: {from: corrupted}}}}", "do not line up"),
        ("{name: effect, edits: {e: {neurons: L1N64, set: zero}}}", "8 blocks of 64 neurons"),
        ("{name: effect, edits: {e: {layers: 1, set: zero, into: {heads: L9H0}}}}", "has no L9H0"),
        ("{name: effect, edits: {e: {layers: 1, add: [1, 2]}}}", "has width 2"),
        (
            "{name: effect, edits: {e: {layers: 1, add: {label: who, toward: c}}}}",
            'unknown who "c"',
        ),
        ("{name: effect, edits: {e: {layers: 1, scale: 2, positions: 3}}}", "do not fit a prompt"),
        ("{name: score, metric: {name: loss, positions: {of: who}}}", "a token after the first"),
        ("{name: score, metric: {name: attention, to: induction}}", "anything in `to`"),
        ("{name: score, map: layers}\ngiven: {rank of L8: {below: 2}}", 'has no "L8"'),
        ("{name: score}\naudits: [mine]", "within 0..7"),
    ],
)
def test_what_a_run_would_refuse_before_its_first_pass_is_found(claimtest, write, keys, cause):
    write(
        f"statement: So.\ndata: rows.csv\nrequire: {{rows above 0: {{above: 0}}}}\nmeasure: {keys}",
        PAIRS,
    )
    Path("audits").mkdir()
    Path("audits/mine.yaml").write_text("question: So?\nvary: {metric.layers: 9}\nexpect: holds")
    assert claimtest("check", "claims/mine.yaml").status == 0
    said = claimtest("check", "claims/mine.yaml", "--model=tiny-gpt2")
    assert (said.status, cause in said.err) == (1, True), said.err


def test_any_folder_is_searched_for_claims_audits_and_cards(claimtest, write):
    Path("drafts/deep").mkdir(parents=True)
    for name, text in {
        "deep/one.yaml": CLAIM.replace("rows.csv", "../../claims/rows.csv"),
        "audit.yaml": "question: So?\nvary: {weights: untrained}\nexpect: halves",
        "card.yaml": "checkpoint: some/name",
        "other.yaml": "services: {}",
    }.items():
        Path("drafts", name).write_text(text)
    assert "No mistakes in 3 files" in claimtest("check", "drafts", "--model=tiny-gpt2").out
    Path("drafts/audit.yaml").write_text("question: So?\nvary: {weights: untrained}")
    assert 'drafts/audit.yaml:1: missing key "expect"' in claimtest("check", "drafts").err


def test_a_hub_checkpoint_is_fetched_without_its_weights(claimtest, write, monkeypatch):
    from types import SimpleNamespace

    from huggingface_hub.utils import filter_repo_objects

    remote, local = save_checkpoint(tiny_model(), Path("remote")), Path("local").resolve()
    local.mkdir()

    def download(name, *, revision, dry_run=False, tqdm_class=None, **patterns):
        files = list(filter_repo_objects(remote.iterdir(), key=lambda file: file.name, **patterns))
        if dry_run:
            return [SimpleNamespace(file_size=2 * 10**9, will_download=True) for _ in files]
        for file in files:
            (local / file.name).write_bytes(file.read_bytes())
        return local

    monkeypatch.setattr("huggingface_hub.snapshot_download", download)
    assert "a run will download 2.0 GB" in claimtest("check", "--model=lab/model").out
    assert not list(local.glob("*.safetensors"))


def test_a_missing_path_and_an_empty_folder_are_mistakes(claimtest, new_workspace):
    said = claimtest("check", "nowhere", ".github")
    assert said.status == 1
    assert [line[:22] for line in said.err.splitlines()] == [
        "nowhere: no such file ",
        ".github: it holds no c",
    ]


def test_a_broken_conftest_is_named_with_its_line(claimtest, new_workspace):
    Path("conftest.py").write_text('pytest_plugins = ["claimtest.plugin"]\n1 / 0\n')
    assert claimtest("check").err == "conftest.py:2: ZeroDivisionError: division by zero\n"


def test_no_command_imports_torch_unless_it_is_given_a_model(new_workspace):
    script = """
import sys, claimtest
assert "numpy" not in sys.modules
from claimtest.cli import main
for words in ("init .", "new logit-lens", "check", "list", "schema", "cache"):
    assert main(words.split()) == 0
assert not {"torch", "transformers", "sklearn"} & set(sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_an_ablations_data_are_checked_before_its_weights_are_needed(claimtest, new_workspace):
    measure = {"name": "ablation", "heads": "L0H0", "positions": {"of": "class"}}
    write_errands(new_workspace / "claims")
    (new_workspace / "claims/a.yaml").write_text(
        json.dumps(small_claim("ablation", measure=measure))
    )
    said = claimtest("check", "claims/a.yaml", "--model=tiny-gpt2")
    assert 'the class "a" is not in the prompt' in said.err
