import pytest

from claimtest.errors import FileError
from claimtest.run.claimfile import read_claim
from claimtest.run.setup import Setup
from claimtest.run.workspace import SHIPPED, Workspace, yaml_files

GOOD = """\
statement: Paths are aligned.
data: relation-graphs
measure: path-alignment
require:
  ratio: {above: 1.25}
"""


@pytest.fixture
def read(tmp_path):
    def read(text, **files):
        for name, content in {"claims__x": text, **files}.items():
            path = tmp_path / f"{name.replace('__', '/')}.yaml"
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_claim(tmp_path / "claims/x.yaml", Workspace(tmp_path))

    return read


def problems(read, text, **files):
    with pytest.raises(FileError) as caught:
        read(text, **files)
    return [f"{p.path.name}:{p.line}: {p.cause}" for p in caught.value.problems]


def test_every_shipped_claim_is_valid_and_says_why_its_threshold_stands():
    workspace = Workspace(SHIPPED)
    files = [read_claim(path, workspace) for path in yaml_files(SHIPPED / "claims")]
    assert [file.id for file in files if not (file.claim.because and file.claim.source)] == []
    assert "trajectory/chord-alignment" in {file.id for file in files}


def test_every_mistake_is_reported_in_one_pass_with_its_line(read):
    text = """\
statement: One.
statement: Two.
data: relation-grafs
measure: {name: path-alignment, shufles: 5}
require:
  ratoi: {above: 1}
  gain: {abvoe: 1}
  p: {}
audits:
  - untrianed
  - random-token-pairs
on_randm: any
"""
    expected = [
        'x.yaml:2: duplicate key "statement"; it is first set on line 1',
        'x.yaml:3: unknown data set "relation-grafs"; did you mean "relation-graphs"?',
        'x.yaml:4: unknown key "shufles"; did you mean "shuffles"?',
        'x.yaml:6: unknown statistic "ratoi"; did you mean "ratio"?',
        'x.yaml:7: unknown key "abvoe"; did you mean "above"?',
        "x.yaml:8: p: no threshold",
        'x.yaml:10: unknown audit "untrianed"; did you mean "untrained"?',
        'x.yaml:11: audit "random-token-pairs"',
        'x.yaml:12: unknown key "on_randm"; did you mean "on_random"?',
    ]
    found = problems(read, text)
    assert [line[: len(start)] for line, start in zip(found, expected, strict=True)] == expected
    assert 'does not fit the measure path-alignment: unknown key "tokens"' in found[7]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("path-alignment", "path-alinment", 'x.yaml:3: unknown measure "path-alinment"'),
        ("  ratio: {above: 1.25}\n", "", "x.yaml:4: require: no threshold"),
        ("require:\n  ratio: {above: 1.25}\n", "", 'x.yaml:1: missing key "require"'),
        ("1.25", "true", "x.yaml:5: above: expected a number"),
        ("1.25", ".nan", "x.yaml:5: above: input should be"),
        ("1.25", "1,25", 'x.yaml:5: unknown key "25"'),
        ("1.25", "1, below: 2", "x.yaml:5: ratio: give only one"),
        ("above: 1.25", "between: [2, 1]", "x.yaml:5: ratio: between needs"),
        ("relation-graphs", "gone.csv", 'x.yaml:2: file: "gone.csv" does not exist'),
        ("  ratio", "\tratio", "x.yaml:5: not valid YAML"),
        (
            "Paths are",
            "!!python/object/apply:os.getcwd []\n#",
            "x.yaml:1: YAML tags are not allowed",
        ),
        ("data", "models: [gtp2]\ndata", 'x.yaml:2: unknown model "gtp2"'),
        ("data", "override:\n  smoke: {measure: {shuffles: 0}}\ndata", "x.yaml:3: shuffles: input"),
        ("data", "override:\n  smoke: {require: {}}\ndata", 'x.yaml:3: unknown key "require"'),
        ("data", "sweep: {over: layer, values: [1, 2]}\ndata", 'x.yaml:2: unknown key "layer"'),
        ("data", "given: {nothing.p: {above: 1}}\ndata", 'x.yaml:2: unknown measure "nothing"'),
    ],
)
def test_a_mistake_is_named(read, old, new, expected):
    assert any(line.startswith(expected) for line in problems(read, GOOD.replace(old, new, 1)))


@pytest.mark.parametrize(
    ("written", "value"), [("1e-3", 0.001), ("0", 0), ("-.5", -0.5), ("2E2", 200), ("10e-3", 0.01)]
)
def test_thresholds_are_read_as_numbers(read, written, value):
    assert read(GOOD.replace("1.25", written)).claim.require["ratio"].bounds[0] == value


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_is_the_same_claim(read, encoding):
    assert read(GOOD.replace("\n", "\r\n").encode(encoding)).claim == read(GOOD).claim


@pytest.mark.parametrize(
    ("audit", "expected"),
    [
        ("vary: {path: model}\nexpect: holds", "changes nothing"),
        ("vary: {weights: random}\nexpect: halves", "mine.yaml:2: the weights can only"),
        ("vary: {data: {colour: red}}\nexpect: holds", "does not fit this claim's data"),
        ("vary: {weights: untrained}\nexpect: outranks\ndraws: 10", "cannot reach p = 0.05"),
        ("vary: {weights: untrained}\nexpect: halves\nstatistic: p", 'unknown effect "p"'),
    ],
)
def test_an_audit_that_cannot_work_is_refused(read, audit, expected):
    (found,) = problems(read, GOOD + "audits: [mine]", audits__mine=f"question: Why?\n{audit}")
    assert expected in found


def test_a_workspaces_own_audit_comes_before_the_shipped_one(read):
    own = "question: Mine?\nvary: {weights: untrained}\nexpect: holds"
    assert read(GOOD, audits__untrained=own).audits["untrained"].question == "Mine?"


def test_overrides_apply_by_scale_then_mark_then_card(read):
    text = """override:
  tiny-gpt2: {measure: {shuffles: 3}}
  tiny: {measure: {shuffles: 2, layers: 1..5}}
  smoke: {measure: {shuffles: 1}, data: {groups: 6}}
"""
    setup = Setup.of(read(GOOD + text).claim, "smoke", ["tiny", "tiny-gpt2"])
    assert setup.settings == {"name": "path-alignment", "shuffles": 3, "layers": "1..5"}
    assert setup.data == {"set": "relation-graphs", "groups": 6}
