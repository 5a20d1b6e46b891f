import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from claimtest.data.source import SETS, DataSource, Request
from claimtest.data.table import Table
from claimtest.data.tables import as_table, plain_data
from claimtest.errors import ClaimtestError
from claimtest.run.setup import Setup
from claimtest.spec.chat import ChatOptions

CSV = 'Text,n,size,lead\na ,1,0.1,"[""x"", ""y""]"\nb,,2,NA\n'
ROWS = [
    {"Text": "a ", "n": np.int64(1), "size": 0.1, "lead": ["x", "y"]},
    {"Text": "b", "n": None, "size": 2.0, "lead": "NA"},
]
FRAME = pd.DataFrame(ROWS).astype({"size": "float32"})


@pytest.mark.parametrize(
    "data",
    [ROWS, FRAME, FRAME.convert_dtypes(), FRAME.set_index("Text"), {"rows": ROWS}, {"rows": FRAME}],
)
def test_rows_and_frames_give_the_table_of_the_same_csv(data, tmp_path):
    (path := tmp_path / "rows.csv").write_text(CSV)
    assert as_table(data).fingerprint == as_table(path).fingerprint
    assert as_table(json.loads(json.dumps(plain_data(data)))).lists("lead") == [["x", "y"], ["NA"]]


def test_prompts_are_one_or_many_and_may_be_chats():
    assert list(as_table("a.csv")["prompt"]) == ["a.csv"]
    assert list(as_table(pd.Series(["a", "b"]))["prompt"]) == ["a", "b"]
    chat = [{"role": "user", "content": "a"}]
    assert json.loads(*as_table([chat])["prompt"]) == chat


def test_a_table_survives_the_way_through_a_claims_data():
    options = {"chat": ChatOptions(system="s"), "bos": True, "answer_space": False}
    table = Table.of("t", [{"prompt": "a"}, {"prompt": "b"}], spelled={"a": [4]}, **options)
    assert as_table(json.loads(json.dumps(plain_data(table)))).fingerprint == table.fingerprint


@pytest.mark.parametrize("data", ["indirect-objects", {"file": "a.csv"}, ["a"], None, {"rows": 3}])
def test_other_data_are_left_alone(data):
    assert plain_data(data) is data


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (3, "expected prompts"),
        ([], "has no rows"),
        (["a", 3], "must be a string"),
        ([{"prompt": "a"}, "b"], "row 2: expected a mapping"),
        ([{"prompt": "a"}, {"prompt": "b", "n": 1}], "row 2: the keys differ from those on row 1"),
        ([{"prompt": "a", "n": {1}}], "row 1: a cell holds"),
        ([{"prompt": ["a"]}], "row 1: .* must be a string"),
        ([{"promt": "a"}], 'did you mean "promt"'),
        ([{"prompt": "a", "group": n} for n in (1, 2)], "row 2: this prompt is in group"),
        (pd.DataFrame({"prompt": ["a", None], "n": [1, 2]}), "row 2: the prompt is empty"),
        (pd.DataFrame([["a", "b"]], columns=["prompt"] * 2), "appears 2 times"),
        (Path("no such file.csv"), "does not exist"),
        ({"set": "indirect-object"}, "did you mean"),
        ({"rows": ROWS, "bso": True}, 'unknown key "bso"'),
        ({"prompt": ["a"]}, "name a built-in"),
    ],
)
def test_every_mistake_is_explained(data, cause):
    with pytest.raises(ClaimtestError, match=cause):
        as_table(data)


def test_every_kind_of_source_takes_bos_and_answer_space(tmp_path):
    (tmp_path / "a.csv").write_text(CSV)
    (tmp_path / "a.txt").write_text("Some running text. " * 99)
    files = [{"file": path} for path in tmp_path.iterdir()]
    for data in [*files, {"rows": ROWS}, *({"set": name} for name in SETS if SETS.ships(name))]:
        table = as_table(data | {"bos": True, "answer_space": False}, Request("smoke"))
        assert (table.bos, table.answer_space) == (True, False), data


def test_a_source_of_ones_own_keeps_its_settings_until_the_claim_sets_them():
    class Mine(DataSource):
        def load(self, request):
            return Table.of("mine", [{"prompt": "a"}], bos=True)

    assert [Mine(**own).load(Request()).bos for own in ({}, {"bos": False})] == [True, False]


@pytest.mark.parametrize(
    ("changes", "kept"),
    [
        ({"rows": [{"prompt": "b"}]}, {"bos", "answer_space", "group"}),
        ({"file": "a.csv"}, {"bos", "answer_space"}),
        ({"set": "none"}, {"bos"}),
    ],
)
def test_other_data_keep_only_the_options_that_still_apply(changes, kept):
    data = {"rows": ROWS, "bos": True, "answer_space": False, "group": "n"}
    expected = {key: data[key] for key in kept} | changes
    assert Setup({}, data, "quick").with_data(changes).data == expected
