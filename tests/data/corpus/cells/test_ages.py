import pandas as pd
import pytest

from socialbench import InputError, import_corpus, read_corpus
from support.columns import read_labels
from support.files import write_files


def test_an_age_in_years_has_many_forms():
    written = [
        "21", "21岁", "21 歲", "２１", "21.0", 21.0, "21 years old", "21-year-old", "21yo", "21 y/o",
        "21周岁", "年龄：21", "Age 21", "21 años", "21才", "二十一岁", "21岁 天蝎座",
    ]  # fmt: skip
    assert read_labels("age", written) == ["21"] * len(written)


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("0|22|-1|999|0岁|124|保密|99|29,5", "|22||||||99|29.5"),
        ("0|0", "|"),
        ("0|1|2.0|-1|99", "0|1|2||"),
        ("1|18|25|56", "1|18|25|56"),
        ("18-24|18-24|18～24岁|18 to 24|25-34|0", "18-24|18-24|18-24|18-24|25-34|"),
        ("18～24岁|90后|90后|90後|1980s|1970-1979", "18~24岁|90后|90后|90后|1980s|1970-1979"),
        ("<18|>18|young|to 1979|1990 only", "<18|>18|young|to 1979|1990 only"),
        ("18-24|25-64|65|65|65", "18-24|25-64|65|65|65"),
    ],
)
def test_placeholders_codes_and_bands(written, expected):
    assert read_labels("age", written.split("|")) == expected.split("|")


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ("1991|1985", "'1991' is a year or date of birth; name the column birth_year"),
        ("1991-03-14|22", "'1991-03-14' is a year or date of birth"),
        ("1991年|90后", "'1991年' is a year or date of birth"),
        ("18-24|22|35", "'18-24' is not a number like the others"),
        ("22|18-24|25-34", "'22' is a number among bands"),
        ("-25|22", "'-25' is not an age in years"),
        ("250|22", "'250' is not an age in years"),
    ],
)
def test_what_is_no_age_is_refused(written, message):
    with pytest.raises(InputError, match=f"row 1: age {message}"):
        read_labels("age", written.split("|"))


def test_a_bad_age_can_be_skipped(tmp_path):
    write_files(tmp_path / "source", {"users.csv": "user_id,age\na,22\nb,forever young\nc,41岁\n"})
    import_corpus("source", "corpus", skip_bad_rows=True)
    assert read_corpus("corpus").column("users", "age").tolist() == ["22", "41"]


def test_a_birthday_gives_its_year():
    written = [
        "1991", 1991.0, "1,991", "１９９１年", "1991-03-14", "1991/3/4", "03/04/1991", "14.03.1991",
        "19910314", "1991年3月14日", "1991年生", "1991-03", "1991-00-00", "1991-03-14 双鱼座",
        "March 14th, 1991", "Mar 1991", "14 de marzo de 1991", "1991-03-14T00:00:00+08:00",
        pd.Timestamp("1991-03-14"), "生日：1991-03-14", "一九九一年", "1991-03-14 (Pisces)",
    ]  # fmt: skip
    assert read_labels("birth_year", written) == [1991] * len(written)


def test_a_birthday_without_a_year_is_left_empty():
    written = [
        "07-09 巨蟹座", "狮子座", "雙魚座", "Leo", "7月9日", "02-29", "July 9", "--07-09", "0", "-1", "9999",
        "0000", "0000-00-00", "0001-00-00", "0001-01-01 00:00:00", "0000-07-09", "1900-01-01", "1970-01-01",
        "保密",
    ]  # fmt: skip
    assert read_labels("birth_year", written) == [""] * len(written)


def test_1970_is_a_year_where_every_birthday_is_on_new_year():
    assert read_labels("birth_year", ["1970-01-01", "1985-01-01"]) == [1970, 1985]
    assert read_labels("birth_year", ["1970-01-01", "1985-06-01", "1970"]) == ["", 1985, 1970]


@pytest.mark.parametrize(
    "written",
    ["91", "12", "91年", "91-03-14", "05-03-14", "91-03", "910314", "0314", "90后", "1990s", "1980-1989",
     "33311", "before 1980", "21岁", "18-24"],
)  # fmt: skip
def test_what_names_no_whole_year_is_refused(written):
    with pytest.raises(InputError, match="is not a year of four digits"):
        read_labels("birth_year", [written])
