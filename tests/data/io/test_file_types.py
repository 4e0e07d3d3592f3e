"""JSON Lines, workbooks and Parquet give what CSV gives, or a message."""

import json
import zipfile
from datetime import datetime
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from openpyxl import Workbook

from socialbench import Corpus, InputError, import_corpus, read_corpus
from socialbench.data.corpus.limits import MAX_CELL_CHARS
from socialbench.data.io import workbook
from socialbench.data.io.export import save_table
from socialbench.data.io.headings import Headings
from support.corpora import small_tables


def save_book(name, *rows, change=lambda sheet: None):
    book = Workbook()
    for row in rows:
        book.active.append(row)
    change(book.active)
    book.save(f"{name}.xlsx")


def rewrite(path, member, old, new):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    assert old in members[member]
    members[member] = members[member].replace(old, new, 1)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)


SHEET = "xl/worksheets/sheet1.xml"


@pytest.mark.slow
@pytest.mark.parametrize("suffix", ["jsonl", "xlsx", "parquet"])
def test_every_table_of_demo_is_the_same_in_each_file_type(suffix, demo):
    tables = {name: frame.head(400) for name, frame in demo.tables.items()}
    tables["posts"] = tables["posts"].drop(columns=["image", "video"])
    for name, frame in tables.items():
        lists = {column: frame[column].map(list) for column in ("tags", "topics") if column in frame}
        save_table(frame.assign(**lists), Path(f"{name}.{suffix}"))
    assert read_corpus(".").digest == Corpus(**tables).digest


def test_what_pandas_writes_keeps_awkward_ids():
    tables = small_tables()
    tables["users"].to_excel("users.xlsx")
    tables["posts"].to_json("posts.jsonl", orient="records", lines=True)
    Path("~$users.xlsx").write_bytes(b"a lock")
    assert read_corpus(".").digest == Corpus(**tables).digest


def test_json_values_of_any_type_are_read():
    rows = [
        {"user_id": 1823034723867713701, "text": "a\u2028b", "tags": ["X", "y"], "user": {"name": "n"}},
        {"text": 5, "likes": 3.0, "time": "2024-03-25"},
    ]
    lines = "\r\n\r\n".join(json.dumps(row, ensure_ascii=False) for row in rows)
    Path("posts.jsonl").write_text(lines, "utf-8-sig", newline="")
    posts = read_corpus(".").tables["posts"]
    assert posts["user_id"].tolist() == ["1823034723867713701", ""]
    assert posts["text"].tolist() == ["a\u2028b", "5"]
    assert posts["tags"].tolist() == [("x", "y"), ()]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"text": "a",}', "not JSON"),
        ('[{"text": "a"}]', "not an object"),
        ('{"text": {"a": 1}}', "is not text"),
        ('{"user_id": "\\ud83d"}', "cut in half"),
        ('{"user_id": 1.823034723867713e18}', "rounded"),
        ('{"time": "2024-03-25 14:' + "9" * 30 + ':00"}', "not a date"),
        ("[" * 100_000, "nested too deeply"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_json_line_is_named(line, cause):
    Path("posts.jsonl").write_text(f'{{"text": "fine"}}\n\n{line}\n')
    with pytest.raises(InputError, match=f"posts.jsonl, line 3: .*{cause}"):
        read_corpus(".")


def test_a_sheet_as_people_lay_it_out():
    def decorate(sheet):
        sheet.merge_cells("A4:A5")
        sheet["A6"].number_format = "000"
        sheet.parent.create_sheet("Notes", 0).append(["user_id", "who wrote it"])

    save_book(
        "posts",
        ["My posts"],
        [],
        ["User ID", "Text", "Time", "Likes"],
        ["a", "=) thanks", datetime(2024, 3, 25, 14, 30), 3],
        [None, "two_x000D_\nlines", "2024-03-26", "#N/A"],
        [7, 2024],
        [],
        [None, " "],
        change=decorate,
    )
    rewrite("posts.xlsx", "xl/worksheets/sheet2.xml", b'<dimension ref="A1:D8"', b'<dimension ref="A1"')
    posts = read_corpus(".").tables["posts"]
    assert posts["user_id"].tolist() == ["a", "a", "007"]
    assert posts["text"].tolist() == ["=) thanks", "two\nlines", "2024"]
    assert posts["time"].iloc[0] == pd.Timestamp("2024-03-25 14:30Z").timestamp()


def test_a_formula_gives_its_stored_value():
    save_book("users", ["user_id", "age"], ["a", "=20+5"])
    with pytest.raises(InputError, match="row 2: age is a formula that was never computed"):
        read_corpus(".")
    rewrite("users.xlsx", SHEET, b"</f>", b"</f><v>25</v>")
    assert read_corpus(".").column("users", "age").tolist() == ["25"]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ([3876543210987650, "18-24"], "rounded"),
        (["a", datetime(2024, 1, 5)], "age is the date"),
        (["#REF!", "18-24"], "the error #REF!"),
    ],
)
def test_a_cell_that_the_spreadsheet_spoilt_is_named(row, cause):
    save_book("users", ["user_id", "age"], row)
    with pytest.raises(InputError, match=f"users.xlsx, row 2: .*{cause}"):
        read_corpus(".")


def test_spoilt_cells_are_reported_together_and_spoil_the_rows_they_are_merged_over():
    rows = ["a", "#REF!"], ["b", None], ["c", datetime(2024, 1, 5)], ["d", 30]
    save_book("users", ["user_id", "age"], *rows, change=lambda sheet: sheet.merge_cells("B2:B3"))
    refused("(?s)row 2: age is the error #REF!.*2 rows.*row 4: age is the date")
    assert import_corpus("users.xlsx", "out", skip_bad_rows=True) == {"users": 1}


def test_a_birthday_may_be_a_date_cell():
    def hide_year(sheet):
        sheet["B3"].number_format = "d-mmm"

    rows = ["a", datetime(1991, 3, 14)], ["b", datetime(2024, 7, 9)]
    save_book("users", ["user_id", "birth_year"], *rows, change=hide_year)
    frame, _ = workbook.read_workbook(Path("users.xlsx"), Headings.of("users"), "utf-8")
    assert frame["birth_year"].tolist() == ["1991-03-14", "07-09"]


def test_no_sheet_is_dropped_without_a_word():
    save_book("users", ["user_id"], ["a"], change=lambda sheet: sheet.parent.copy_worksheet(sheet))
    with pytest.raises(InputError, match="'Sheet' and 'Sheet Copy'"):
        read_corpus(".")


def test_a_hidden_sheet_loses_and_a_row_counts_as_it_does_in_csv():
    def add_old_copy(sheet):
        old = sheet.parent.create_sheet("posts")
        old.append(["text"])
        old.sheet_state = "hidden"

    save_book("posts", ["text", "url"], [None, "x"], ["second", None], change=add_old_copy)
    assert read_corpus(".").column("posts", "text").tolist() == ["", "second"]


def test_a_day_number_among_dates_is_refused():
    save_book("posts", ["time"], [datetime(2024, 1, 2)], [45300.5])
    refused("row 3: time '45300.5' stands among dates")


def refused(cause):
    with pytest.raises(InputError, match=cause):
        read_corpus(".")


def test_xml_entities_are_never_expanded():
    save_book("users", ["user_id"], ["a"])
    entities = "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10 if n else "ha"}">' for n in range(10))
    rewrite("users.xlsx", SHEET, b"<worksheet", f"<!DOCTYPE w [{entities}]><worksheet".encode())
    refused("XML entities")


def test_a_workbook_that_unpacks_too_far_is_refused(monkeypatch):
    save_book("users", ["user_id"], ["a"])
    rewrite("users.xlsx", SHEET, b"<sheetData>", b"<sheetData>" + b" " * 2**21)
    monkeypatch.setattr(workbook, "MAX_WORKBOOK_BYTES", 2**20)
    refused("unpacks to more than")


def test_a_small_parquet_file_of_one_repeated_text_is_refused():
    repeated = pa.DictionaryArray.from_arrays(pa.array([0] * 200_000, pa.int32()), ["x" * 500_000])
    pq.write_table(pa.table({"text": repeated}), "posts.parquet", store_schema=False)
    assert Path("posts.parquet").stat().st_size < 100_000
    refused("unpacks to more than 16 GB")


@pytest.mark.parametrize("suffix", ["csv", "tsv", "jsonl", "parquet"])
def test_a_cell_past_the_limit_is_refused(suffix):
    save_table(
        pd.DataFrame({"user_id": ["a"], "text": ["x" * (MAX_CELL_CHARS + 1)]}), Path(f"posts.{suffix}")
    )
    refused(f"posts.{suffix}.*10,000,000 characters")


def test_a_link_that_loops_or_leaves_the_folder_is_refused():
    Path("corpus").mkdir()
    Path("secret").write_text("x")
    Path("corpus/out").symlink_to("../secret")
    Path("corpus/loop").symlink_to("loop")
    for path, cause in (("out", "leads out"), ("loop", "is not a file")):
        Path("corpus/posts.jsonl").write_text(json.dumps({"image": path}))
        with pytest.raises(InputError, match=cause):
            read_corpus("corpus")
