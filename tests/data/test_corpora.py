from collections import Counter

import pytest

from claimtest.data.corpora import StateOfTheUnion, part_of, parts
from claimtest.data.files import DataFile
from claimtest.data.source import Request
from claimtest.data.table import Table
from claimtest.errors import DataError


def load(path, **options):
    return DataFile(file=path, **options).load(Request())


def prose(number, words=600):
    return " ".join(f"w{number}x{index}" for index in range(words))


def test_the_built_in_corpus_has_thirty_messages_in_three_parts():
    corpus = StateOfTheUnion().load(Request("full"))
    assert Counter(parts(corpus)) == {"train": 18, "calibration": 4, "test": 8}
    assert sum(map(len, corpus["prompt"])) > 1_350_000


def test_a_novel_is_cut_at_its_chapters_but_not_at_its_table_of_contents(tmp_path):
    contents = "".join(f"Chapter {number}\n" for number in range(25))
    text = contents + "".join(f"CHAPTER {number}\n\n{prose(number)}\n" for number in range(25))
    (tmp_path / "novel.txt").write_text(text)
    corpus = load(tmp_path / "novel.txt")
    assert len(corpus) == 25
    assert corpus["prompt"][7].startswith("CHAPTER 7\n")
    assert "".join(corpus["prompt"]) == text


def test_a_text_with_no_chapters_is_cut_between_words_into_blocks(tmp_path):
    (tmp_path / "plain.txt").write_text(text := prose(0, 5000))
    corpus = load(tmp_path / "plain.txt")
    assert len(set(corpus["group"])) == 32
    assert [word for block in corpus["prompt"] for word in block.split()] == text.split()


def test_a_folder_gives_a_document_a_file_and_copies_share_a_group(tmp_path):
    for number in range(25):
        (tmp_path / f"{number:02}.txt").write_text(prose(number % 24))
    (tmp_path / "notes.md").write_text("not a document")
    assert list(load(tmp_path)["group"]) == [f"{number % 24:02}.txt" for number in range(25)]


def test_a_files_own_test_rows_are_the_test_part():
    rows = [{"prompt": f"p{row}", "split": "test" if row > 7 else "train"} for row in range(10)]
    assert list(part_of(Table.of("rows", rows), "test")["prompt"]) == ["p8", "p9"]


def test_a_corpus_with_no_text_or_with_options_is_refused(tmp_path):
    with pytest.raises(DataError, match=r"holds no \.txt files"):
        load(tmp_path)
    (tmp_path / "blank.txt").write_text("\n")
    with pytest.raises(DataError, match=r"blank\.txt has no text"):
        load(tmp_path)
    (tmp_path / "blank.txt").write_text("Some text.")
    with pytest.raises(DataError, match="takes no other options"):
        load(tmp_path, chat=True)
