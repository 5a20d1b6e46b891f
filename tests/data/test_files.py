import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from claimtest.data import records
from claimtest.data.files import DataFile
from claimtest.data.source import Request
from claimtest.errors import ClaimtestError, DataError, FileError

CLEAN = 'group,prompt,class\n1,"Red, or\nblue? ",x\n2,Café,y\n'
COLUMNS = {"group": ["1", "2"], "prompt": ["Red, or\nblue? ", "Café"], "class": ["x", "y"]}


def load(folder, content, name="rows.csv", **options):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return DataFile(file=path, **options).load(Request())


def columns(table):
    return {name: list(values) for name, values in table.columns.items()}


def mistakes(folder, content, name="rows.csv", **options):
    with pytest.raises(FileError) as caught:
        load(folder, content, name, **options)
    return {problem.line: problem.cause for problem in caught.value.problems}


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        'group;prompt;class\n1;"Red, or\nblue? ";x\n2;Café;y',
        'sep=;\ngroup;prompt;class\n1;"Red, or\nblue? ";x\n2;Café;y\n',
        'group\tprompt\tclass\n1\t"Red, or\nblue? "\tx\n2\tCafé\ty\n',
        CLEAN.replace("group,prompt,class", " Group ,TEXT,Class "),
        "Prompt,,\n\n" + CLEAN.replace("x\n", "x\n,,\n\n"),
        'group,prompt,class,,\n 1 ,"Red, or\nblue? ", x ,,\n2,Café,y\n',
    ],
)
def test_files_as_people_save_them_give_the_same_table(tmp_path, text):
    assert columns(load(tmp_path, text)) == COLUMNS


def test_jsonl_gives_the_same_table(tmp_path):
    rows = [
        {"group": 1, "prompt": "Red, or\nblue? ", "class": "x"},
        {"Class": "y", "prompt": "Café", "group": 2},
    ]
    assert columns(load(tmp_path, "\r\n\r\n".join(map(json.dumps, rows)), "a.jsonl")) == COLUMNS


def test_origins_are_the_lines_where_rows_start(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = load(tmp_path, "sep=,\n" + CLEAN, chat=True)
    assert (table.name, table.chat) == ("rows.csv", True)
    assert list(table.origins) == ["rows.csv:3", "rows.csv:5"]


def test_named_columns_take_their_roles_and_displace_nothing(tmp_path):
    options = {"columns": {"prompt": "Ask"}, "group": "who", "split": "Side"}
    assert columns(load(tmp_path, "ask,who,side,prompt\nhi,a,Test,old\n", **options)) == {
        **{"prompt": ["hi"], "group": ["a"], "split": ["test"]},
        **{"who": ["a"], "side": ["Test"], "original prompt": ["old"]},
    }


def test_every_mistake_is_reported_in_one_pass(tmp_path):
    rows = [
        "1,a,train,,",
        "1,b",
        "1,c,train,,,extra",
        "1,,train,,",
        ",d,train,,",
        "2,e,dev,,",
        '3,"f',
    ]
    found = mistakes(tmp_path, "\n".join(["group,prompt,split,x,X", *rows]))
    causes = {1: "2 times", 3: "2 cells", 4: "6 cells", 5: "prompt is", 6: "group is", 7: "dev"}
    assert found.keys() == {*causes, 8}
    assert all(cause in found[line] for line, cause in causes.items())
    assert "unclosed" in found[8]


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        ("prompt,split\na,train\na,test\n", 3, 'is in split "test" here and in "train"'),
        ("prompt,group\na,1\na,2\n", 3, 'prompt is in group "2" here and in "1" on line 2'),
        ("prompt,group,split\na,1,train\nb,1,test\n", 3, "this group is in split"),
        ("promt,class\na,x\n", 1, 'did you mean "promt"'),
        ("a,x\nprompt,class\nb,y\n", 1, "above the header"),
        ("prompt,class\na,x\nprompt,class\n", 3, "repeats the header"),
        ("class, prompt\nx, a\n", 2, "both start with a space"),
        ("prompt\n", 1, "no rows"),
        (CLEAN.encode("cp1252"), 4, "save the file as UTF-8"),
    ],
)
def test_a_bad_table_is_refused_with_its_line_and_cause(tmp_path, content, line, cause):
    assert cause in mistakes(tmp_path, content)[line]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"prompt": "b"', "one JSON object"),
        ("[1]", "one JSON object"),
        ('{"prompt": ["b"]}', "must be a string"),
        ('{"prompt": "b", "prompt": "c"}', "2 times"),
        ('{"prompt": "b", "class": "c"}', "keys differ"),
        ('{"prompt": "\\ud83d"}', "half of a character"),
    ],
)
def test_a_bad_json_line_is_refused_with_its_cause(tmp_path, text, cause):
    assert cause in mistakes(tmp_path, '{"prompt": "a"}\n' + text, "a.jsonl")[2]


def test_an_oversized_file_or_another_format_is_refused(tmp_path, monkeypatch):
    with pytest.raises(DataError, match="must end in"):
        load(tmp_path, CLEAN, "rows.ods")
    monkeypatch.setattr(records, "MAX_MEGABYTES", 0)
    assert "over the limit" in mistakes(tmp_path, CLEAN)[1]


PIECES = [b"prompt", b"group", b"sep=", b'{"prompt":', *(bytes([c]) for c in b',;\t"\n\r {}[]a1\0')]


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(
    st.binary() | st.lists(st.sampled_from(PIECES), max_size=25).map(b"".join),
    st.sampled_from(["a.csv", "a.tsv", "a.jsonl"]),
)
def test_any_bytes_give_a_table_or_a_clear_error(tmp_path_factory, content, name):
    try:
        table = load(tmp_path_factory.getbasetemp(), content, name)
    except ClaimtestError:
        return
    assert all(prompt.strip() for prompt in table["prompt"])


@pytest.mark.parametrize(
    ("columns", "fix"),
    [({}, "columns: {prompt: NAME}"), ({"Sentence": "prompt"}, "columns: {prompt: sentence}")],
)
def test_a_prompt_column_of_another_name_is_told_how_to_be_named(tmp_path, columns, fix):
    with pytest.raises(FileError, match=fix):
        load(tmp_path, "Sentence;Kind\na;x\n", columns=columns)
