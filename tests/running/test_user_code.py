import json
import sys
from pathlib import Path

import pytest

import socialbench
from socialbench import InputError
from support.files import edit, write_files

MINE = """import numpy as np
import socialbench
from tweaks import SIGN


class Mine(socialbench.HashtagMethod):
    reads = ("data/*.txt",)

    def fit(self, problem):
        print("fitting")
        self.uses = SIGN * problem.train_tags.sum(axis=0)

    def score(self, queries):
        return np.tile(self.uses, (len(queries), 1))
"""


@pytest.fixture(autouse=True)
def method_files(monkeypatch):
    monkeypatch.setattr(sys, "meta_path", list(sys.meta_path))
    write_files("own", {"mine.py": MINE, "tweaks.py": "SIGN = +1", "data/a.txt": "a"})


def test_a_file_is_a_method_and_its_prints_stay_out_of_the_result(bench):
    finished = bench("run", "hashtag", "own/mine.py", "--json")
    record = json.loads(finished.out)
    assert (record["method"], record["verified"]) == ("own/mine.py", True)
    assert record["metrics"] == socialbench.run("hashtag", "popular").metrics
    assert "fitting" in finished.err
    assert "mine.py: a method of the hashtags family" in bench("show", "own/mine.py").out


@pytest.mark.slow
def test_it_is_reused_until_it_or_a_helper_or_a_file_that_it_reads_changes():
    first = socialbench.run("hashtag", Path("own/mine.py"))
    for path, old, new in (("mine.py", "fitting", "fit"), ("data/a.txt", "a", "b"), ("tweaks.py", "+", "-")):
        assert socialbench.run("hashtag", "own/mine.py").cached
        edit(f"own/{path}", old, new)
        assert not (again := socialbench.run("hashtag", "own/mine.py")).cached
    assert again.score < first.score
    edit("own/mine.py", "reads =", "unsaid =")
    assert not any(socialbench.run("hashtag", "own/mine.py").cached for _ in range(2))


def test_code_from_another_folder_prevents_reuse(monkeypatch):
    monkeypatch.syspath_prepend(write_files("lib", {"far_away.py": "SIGN = 1"}).resolve())
    edit("own/mine.py", "tweaks", "far_away")
    assert not any(socialbench.run("hashtag", "own/mine.py").cached for _ in range(2))


@pytest.mark.slow
def test_runs_of_older_code_are_neither_ranked_nor_compared():
    socialbench.run("hashtag", "own/mine.py", tune=1)
    assert socialbench.compare("hashtag", "own/mine.py", "popular").difference == 0
    edit("own/tweaks.py", "+", "-")
    with pytest.raises(InputError, match="has changed since its run"):
        socialbench.compare("hashtag", "own/mine.py", "popular")
    socialbench.run("hashtag", "own/mine.py")
    assert [row.first.label for row in socialbench.leaderboard()[0].rows] == ["own/mine.py"]


@pytest.mark.slow
def test_two_folders_may_have_helpers_of_one_name_in_one_suite():
    write_files("other", {"mine.py": MINE, "tweaks.py": "SIGN = -1", "data/a.txt": "a"})
    block = 'tasks = ["hashtag"]\ndatasets = ["demo"]\nmethods = ["own/mine.py", "other/mine.py"]'
    Path("suite.toml").write_text(f"[[run]]\n{block}")
    for jobs in (1, 2):
        good, bad = socialbench.run_suite("suite.toml", jobs=jobs, force=True)
        assert good.record.score > bad.record.score


@pytest.mark.parametrize(
    ("old", "new", "code", "cause"),
    [
        ("def fit(self, problem):", "def fit(self, problem)", 2, "mine.py, line 9: SyntaxError"),
        ("from tweaks", "from absent", 2, "mine.py, line 3: ModuleNotFoundError"),
        ("import socialbench", "raise SystemExit(0)", 2, "line 2: SystemExit"),
        ("HashtagMethod", "TopicMethod", 2, "no subclass of socialbench.HashtagMethod"),
        ("def score", "def predict", 2, "Mine does not define score"),
        ("fit(self, problem)", "fit(self, X, y)", 2, "must define fit as fit(self, problem)"),
        ("data/*.txt", "absent.txt", 2, "reads absent.txt"),
        ("SIGN * ", "1 / 0 * ", 1, "mine.py, line 11: ZeroDivisionError"),
        ("len(queries), 1", "2, 1", 1, "mine.py returned scores of shape"),
    ],
)
def test_a_mistake_in_the_file_is_named_without_a_traceback(bench, old, new, code, cause):
    edit("own/mine.py", old, new)
    finished = bench("run", "hashtag", "own/mine.py")
    assert finished.code == code
    assert cause in finished.err


def test_one_of_several_classes_is_chosen_by_name(bench):
    Path("own/mine.py").write_text(f"{MINE}\n\nclass Second(Mine):\n    pass\n")
    assert "own/mine.py:Mine" in bench("run", "hashtag", "own/mine.py").err
    assert socialbench.run("hashtag", "own/mine.py:Second").method == "own/mine.py:Second"


def test_an_entry_point_is_listed_shown_and_run(bench, monkeypatch):
    files = {
        "plug/__init__.py": MINE.replace("from tweaks import SIGN", "SIGN = 1").replace('"data/*.txt",', ""),
        "plug-1.dist-info/METADATA": "Name: plug\nVersion: 1\n",
        "plug-1.dist-info/entry_points.txt": "[socialbench.methods]\nplugged = plug:Mine\nknn = plug:Mine\n",
    }
    monkeypatch.syspath_prepend(write_files("site", files).resolve())
    assert "plugged" in bench("list", "methods").out
    assert "hashtags family" in bench("show", "plugged").out
    assert "Did you mean 'plugged'" in bench("run", "hashtag", "pluged").err
    assert bench("run", "hashtag", "plugged").code == 0
    assert socialbench.run("hashtag", "plugged").cached
    assert socialbench.run("hashtag", "knn").score != socialbench.run("hashtag", "plugged").score
