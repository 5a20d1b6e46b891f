"""Files that could be read as something else are read rightly, or refused."""

import pytest

from claimtest.data.files import DataFile
from claimtest.data.source import Request
from claimtest.errors import FileError


@pytest.fixture
def load(tmp_path):
    def load(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return DataFile(file=tmp_path / name).load(Request())

    return load


BODY = "0,one,text\n1,two,code\n2,three,text\n"


@pytest.mark.parametrize(
    "top", [",prompt,kind\n", "Our rows,,\n,prompt,kind\n", "Text\n,prompt,kind\n"]
)
def test_a_label_that_reads_text_does_not_make_its_row_the_header(load, top):
    assert list(load("d.csv", top + BODY)["prompt"]) == ["one", "two", "three"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f",sentence,kind\n{BODY}", "d.csv:1: this row is above the header"),
        (f"{BODY}3,four,text\n", "d.csv:1: .*looks like a row of data"),
        ("hello there,text\nbye,code\nlater,text\n", "d.csv:1: .*looks like a row of data"),
        (
            "It was a fine day,text\n" + "So it was,code\n" * 4,
            "d.csv:1: .*looks like a row of data",
        ),
        ("word\ncat\ntext\nbook\n", "d.csv:1: this row is above the header"),
        ("prompt\nsome, text\nmore\n", "d.csv:2: this row has 2 cells"),
    ],
)
def test_with_no_header_that_names_the_prompts_no_row_stands_in(load, text, cause):
    with pytest.raises(FileError, match=cause):
        load("d.csv", text)


@pytest.mark.parametrize(
    "text",
    [
        'prompt\tclass\n"Stop\ta\nhe said\tb\nnow"\tc\n',
        'prompt\n"Stop\nhe said\nnow"\n',
        'prompt\tclass\tnote\n"Stop\ta\nhe said\tb\nnow"\tc\tx\n',
    ],
)
def test_stray_quotes_in_a_tsv_do_not_merge_rows(load, text):
    with pytest.raises(FileError, match=r"d\.tsv:2: a quote joins lines 2 to 4"):
        load("d.tsv", text)


def test_another_column_may_be_named_text_and_hold_it(load):
    assert len(load("d.csv", "prompt,text\none,text\ntwo,text\n")) == 2


def test_strings_of_brackets_are_not_all_one_group(load):
    assert len(set(load("d.csv", "prompt\n(())\n()()\n( ) ( )\n")["group"])) == 2


def test_a_quoted_cell_of_a_tsv_can_still_have_several_lines(load):
    assert list(load("d.tsv", 'prompt\tclass\n"One\ntwo"\ta\n')["prompt"]) == ["One\ntwo"]


@pytest.mark.parametrize(
    ("text", "suffix"),
    [
        ("prompt\tclass\nOne\ta\n", "tsv"),
        ("Sentence\tKind\nOne, two\ta\nThree\tb\n", "tsv"),
        ('sentence,kind\n"One, two",a\nThree,b\n', "csv"),
        ("sentence, label\nOne, a\nTwo, three, b\nFour, a\nFive, b\n", "csv"),
        ("sentence | label\nOne | a\nTwo | b\n", "csv"),
        ('# Ours\nS\tK\n"One\ta\nTwo\tb\tx\n', "tsv"),
        ('"prompt" "class"\n"1" "One two" "a"\n', "csv"),
        ('[\n  {\n    "prompt": "One"\n  }\n]', "jsonl"),
        ("Our rows\nprompt;class\nOne;a\n", "csv"),
        ('{"prompt": "One"}\n{"prompt": "Two"}\n', "jsonl"),
    ],
)
def test_a_table_saved_as_txt_is_not_a_corpus(load, text, suffix):
    with pytest.raises(FileError, match=rf"d\.txt:1: this looks like a table.*\.{suffix}"):
        load("d.txt", text)


@pytest.mark.parametrize(
    "line",
    [
        "\tIt was late, and we left.\n",
        "Well, then.\n",
        "A; b.\n",
        "It reads images, text, and audio.\n",
        "Text\n",
    ],
)
def test_regular_prose_is_still_a_corpus(load, line):
    assert "".join(load("d.txt", line * 60)["prompt"]) == line * 60


def test_prompts_that_differ_in_case_spacing_or_punctuation_are_one_group(load):
    twins = ["It's red.", "its red ", "It\u2019s\xa0RED!", "It 's red\u200b"]
    table = load("d.tsv", "\n".join(["prompt", *twins, "It is red.", "2+2", "2=2"]))
    assert (len(set(table["group"][:4])), len(set(table["group"]))) == (1, 4)


def test_such_prompts_cannot_lie_on_both_sides_of_a_split(load):
    with pytest.raises(FileError, match=r"d\.csv:3: .*punctuation aside"):
        load("d.csv", "prompt,split\nIt is.,train\nit is,test\n")
