from support.columns import read_cells


def test_a_word_that_hides_a_profile_may_name_a_category():
    written = ["Private", "missing", "秘密", "Unknown", "none"]
    assert read_cells("posts", "category", written) == ["private", "missing", "秘密", "", ""]
