import pandas as pd
import pytest
from openpyxl import Workbook

from claimtest.data import records
from claimtest.data.tables import as_table
from claimtest.errors import ClaimtestError

CSV = 'Text,n,code,size,lead\n"a\nb ",1,007,0.1,"[""x"", ""y""]"\nCafé,,NA,2,"[""z""]"\n'
FRAME = pd.DataFrame(
    {
        "Text": ["a\nb ", "Café"],
        "n": [1, None],
        "code": ["007", "NA"],
        "size": [0.1, 2],
        "lead": [["x", "y"], ["z"]],
    },
    index=[5, 3],
)
SUFFIXES = [".json", ".parquet", ".xlsx"]


def save(frame, path):
    if path.suffix == ".json":
        frame.to_json(path, orient="records")
    elif path.suffix == ".parquet":
        frame.astype(dict.fromkeys(frame.select_dtypes(float), "float32")).to_parquet(path)
    else:
        frame.to_excel(path, index=False, engine="openpyxl")
    return path


def workbook(path, **sheets):
    book = Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        sheet["B5"].number_format = "000"
    book.save(path)
    return path


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_each_format_gives_the_table_of_the_same_csv(suffix, tmp_path):
    (tmp_path / "rows.csv").write_text(CSV, encoding="utf-8")
    tables = [as_table(save(FRAME, tmp_path / f"rows{suffix}")), as_table(tmp_path / "rows.csv")]
    found, expected = (
        {name: list(cells) for name, cells in each.columns.items()} | {"lead": each.lists("lead")}
        for each in tables
    )
    assert found == expected


@pytest.mark.parametrize(("suffix", "row"), [(".json", 2), (".parquet", 2), (".xlsx", 3)])
def test_a_mistake_names_its_file_and_row(suffix, row, tmp_path):
    frame = pd.DataFrame({"prompt": ["a", "a"], "group": [1, 2]})
    cause = rf'rows\{suffix}, row {row}: this prompt is in group "2" here .* on row {row - 1}'
    with pytest.raises(ClaimtestError, match=cause):
        as_table(save(frame, tmp_path / f"rows{suffix}"))


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_damaged_file_is_refused_by_name(suffix, tmp_path):
    path = save(FRAME, tmp_path / f"rows{suffix}")
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(ClaimtestError, match=rf"rows\{suffix}.* (not valid|cannot be read)"):
        as_table(path)


@pytest.mark.parametrize("suffix", [".parquet", ".xlsx"])
def test_the_size_limit_holds_for_what_a_file_expands_to(suffix, tmp_path, monkeypatch):
    path = save(pd.DataFrame({"prompt": ["a" * 30_000] * 50}), tmp_path / f"rows{suffix}")
    monkeypatch.setattr(records, "MAX_MEGABYTES", 1)
    assert path.stat().st_size < 10**5
    with pytest.raises(ClaimtestError, match="expands to is over the limit"):
        as_table(path)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"prompt": ["a"]}', ":1: expected a list of objects"),
        ('[{"prompt": "a"}, "b"]', "row 2: expected a list of objects"),
        ('{"prompt": "a"}\n{"prompt": "b"}', r":2: .*\.jsonl"),
        ('[{"prompt": "a", "prompt": "b"}]', "appears 2 times"),
        ("[]", "no rows"),
    ],
)
def test_json_of_another_shape_is_refused(text, cause, tmp_path):
    (tmp_path / "rows.json").write_text(text)
    with pytest.raises(ClaimtestError, match=cause):
        as_table(tmp_path / "rows.json")


def test_a_sheet_may_have_a_title_and_numbers_shown_with_zeros(tmp_path):
    rows = [["My prompts"], [], ["prompt", "code"], [12], ["b", 7]]
    table = as_table(workbook(tmp_path / "rows.xlsx", only=rows))
    assert (list(table["prompt"]), list(table["code"])) == (["12", "b"], ["", "007"])


def test_of_several_sheets_one_must_be_named(tmp_path):
    path = workbook(tmp_path / "rows.xlsx", one=[["prompt"], ["a"]], two=[["prompt"], ["b"]])
    assert list(as_table({"file": path, "sheet": "two"})["prompt"]) == ["b"]
    with pytest.raises(ClaimtestError, match="has 2 sheets: one, two"):
        as_table(path)
    with pytest.raises(ClaimtestError, match='unknown sheet "tow"'):
        as_table({"file": path, "sheet": "tow"})


@pytest.mark.parametrize(("cell", "cause"), [("#N/A", "holds the error"), ("=1+1", "is a formula")])
def test_a_cell_without_a_value_does_not_pass_for_empty(cell, cause, tmp_path):
    with pytest.raises(ClaimtestError, match=f"row 2: the cell B2 {cause}"):
        as_table(workbook(tmp_path / "rows.xlsx", only=[["prompt", "n"], ["a", cell]]))


def test_a_table_may_start_anywhere_in_its_sheet(tmp_path):
    FRAME.to_excel(tmp_path / "moved.xlsx", index=False, startrow=3, startcol=2)
    expected = as_table(save(FRAME, tmp_path / "rows.xlsx"))
    assert as_table(tmp_path / "moved.xlsx").fingerprint == expected.fingerprint
