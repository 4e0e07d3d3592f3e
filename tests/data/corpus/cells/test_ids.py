import pandas as pd
import pytest

from socialbench import Corpus, InputError
from support.columns import read_cells


def test_spellings_of_ids():
    written = [7.0, None, "9001\t", '="007"', "'4912345678901234", "a\u200bb", "'tis", "1e5", "[Deleted]"]
    read = ["7", "", "9001", "007", "4912345678901234", "ab", "'tis", "1e5", ""]
    assert read_cells("posts", "user_id", written) == read


@pytest.mark.parametrize(
    "written",
    [1823034723867713701.0, "1.29403047242784E+018", "1,29E+18", "1.29E18", "1E+18", "1294030472427840000.0"],
)
def test_a_rounded_id_is_refused(written):
    with pytest.raises(InputError, match=r"row 1: user_id .*rounded"):
        read_cells("posts", "user_id", [written])


def test_other_names_of_deleted_accounts():
    assert set(read_cells("posts", "user_id", ["Deleted User", "[deleted user]", "该账号已注销"])) == {""}


def test_a_deleted_account_is_in_no_table_of_users_or_follows(caplog):
    follows = pd.DataFrame({"user_id": ["a", "a"], "follows_id": ["[deleted]", "b"]})
    corpus = Corpus(users=pd.DataFrame({"user_id": ["a", "[deleted]"]}), follows=follows)
    assert (corpus.rows("users"), corpus.column("follows", "follows_id").tolist()) == (1, ["b"])
    assert caplog.text.count("1 rows of deleted accounts") == 2


@pytest.mark.parametrize(
    ("listed", "used"),
    [("007", "7"), ("17", "17.0"), ("User21", "user21"), ("bo", "@bo"), ("zoë", "zoe\u0308")],
)
def test_an_id_that_one_table_spells_otherwise_is_refused(listed, used):
    users, posts = pd.DataFrame({"user_id": ["a", listed]}), pd.DataFrame({"user_id": ["a", used]})
    with pytest.raises(
        InputError, match=f"posts, row 2: user_id '{used}' is not in users, which has '{listed}'"
    ):
        Corpus(users=users, posts=posts)


def test_without_users_the_columns_of_follows_are_compared():
    with pytest.raises(
        InputError, match=r"row 1: follows_id '2\.0' is not in the user_id of follows, which has '2'"
    ):
        Corpus(follows=pd.DataFrame({"user_id": ["1", "2"], "follows_id": ["2.0", "3.0"]}))


def test_ids_that_are_both_listed_may_differ_in_case_alone():
    both = pd.DataFrame({"user_id": ["aB", "Ab"]})
    assert Corpus(users=both, posts=both).rows("posts") == 2
    with pytest.raises(InputError, match="'Ab' is not in users"):
        Corpus(users=both.head(1), posts=both)


def test_tables_that_share_no_id_are_reported(caplog):
    Corpus(users=pd.DataFrame({"user_id": ["a"]}), posts=pd.DataFrame({"user_id": ["b"]}))
    assert "No user_id of posts is in users" in caplog.text
