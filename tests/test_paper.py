"""What goes into a paper: tables, comparisons, and their error rates."""

import csv
import json
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pytest
from markdown_it import MarkdownIt
from scipy import stats

import socialbench
from helpers import AWKWARD_NAMES, awkward_board, predictions_of, prepare, save_folder, small_tables
from socialbench import registry
from socialbench.evaluation.bootstrap import replicate


class Cells(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.texts, self.tags = [], []
        self.feed(page)

    def handle_starttag(self, tag, _):
        self.tags.append(tag)

    def handle_data(self, text):
        self.texts.append(text)


def test_names_stay_text_in_markdown():
    page = Cells(
        MarkdownIt("gfm-like", {"linkify": False}).render(socialbench.leaderboard_markdown(awkward_board()))
    )
    assert set(page.texts) >= set(AWKWARD_NAMES)
    assert set(page.tags) == {"h2", "table", "thead", "tbody", "tr", "th", "td", "strong", "p"}


def test_names_stay_text_in_html():
    page = Cells(socialbench.leaderboard_html(awkward_board()))
    assert set(page.texts) >= set(AWKWARD_NAMES)
    assert (page.tags.count("script"), page.tags.count("img")) == (1, 0)


def test_names_stay_text_in_csv_and_latex():
    boards = awkward_board()
    names = {row["method"] for row in csv.DictReader(socialbench.leaderboard_csv(boards).splitlines())}
    assert names == {"'=1+1", *AWKWARD_NAMES[1:]}
    assert r"a\_b\&c" in socialbench.leaderboard_latex(boards)


def test_the_format_follows_the_ending_and_a_board_can_be_chosen(bench, tmp_path):
    chosen = "--with-reference", "--task", "gender", "--dataset", "pan17-es", "--metric", "accuracy"
    for name, start in (("a.md", "## gender on pan17-es"), ("a.tex", "% Needs"), ("a.html", "<!DOCTYPE")):
        assert bench("leaderboard", *chosen, "--output", name).code == 0
        text = (tmp_path / name).read_text(encoding="utf-8")
        assert text.startswith(start)
        assert "accuracy" in text
        assert "blog-adults" not in text
    assert "Did you mean 'accuracy'" in bench("leaderboard", *chosen, "--metric", "acuracy").err


def test_compare_agrees_with_a_paired_t_test_on_the_predictions(bench, demo):
    records = [socialbench.run("gender", "onehot", settings={"words": words}) for words in (10_000, 3)]
    truth = prepare("gender", demo).truth
    right = [(predictions_of(own)["predicted"] == "male").to_numpy() == truth for own in records]
    weighted = [own * len(truth) / (2 * np.bincount(truth)[truth]) for own in right]
    expected = stats.ttest_rel(*weighted)
    asked = "gender", "onehot", "onehot words=3", "--metric", "balanced_accuracy"
    found = json.loads(bench("compare", *asked, "--json").out)
    assert found["difference"] == pytest.approx(np.mean(weighted[0] - weighted[1]))
    # Five folds double the variance.
    assert np.ptp(found["interval"]) == pytest.approx(
        np.sqrt(2) * np.ptp(expected.confidence_interval()), rel=0.1
    )
    p_value = 2 * stats.t.sf(expected.statistic / np.sqrt(2), expected.df)
    assert np.log(found["p_value"]) == pytest.approx(np.log(p_value), rel=0.25)
    assert found["p_holm"] > found["p_value"]
    assert "onehot is better" in bench("compare", *asked).out
    turned = socialbench.compare("gender", "onehot words=3", "onehot", metric="balanced_accuracy")
    assert (turned.difference, turned.p_value) == pytest.approx((-found["difference"], found["p_value"]))


def test_compare_keeps_to_the_protocol_and_the_data_as_it_is_now(bench):
    tables = small_tables()
    folder = save_folder("mine", tables)
    for method in ("onehot", "majority"):
        socialbench.run("gender", method, folder, protocol={"evaluate": "valid"})
    asked = "compare", "gender", "onehot", "majority", "--dataset", folder
    assert bench(*asked).code == 2
    assert bench(*asked, "--protocol", "evaluate=valid").code == 0
    assert "has no run" in bench(*asked[:3], "line", *asked[4:], "--protocol", "evaluate=valid").err
    save_folder("mine", {"posts": tables["posts"].head(100)})
    assert "as it is now" in bench(*asked, "--protocol", "evaluate=valid").err


@pytest.fixture
def board_of(demo):
    """Methods that are right on each of 300 users by chance, and that find the same users hard."""
    template = socialbench.run("hashtag", "popular")
    template = template.model_copy(update={"counts": {"units": 300, "folds": 1}})
    random = np.random.RandomState(0)
    resamples = replicate(lambda weights: {"weights": weights}, np.arange(300), 1)["weights"] / 300

    def board(gains):
        right = random.rand(len(gains), 300) < random.uniform(0.4, 0.8, 300) + np.array(gains)[:, None]
        changes = [
            {"method": str(n), "metrics": {"f1@5": own.mean()}, "replicates": {"f1@5": resamples @ own}}
            for n, own in enumerate(right)
        ]
        return socialbench.rank(template.model_copy(update=own) for own in changes)[0]

    return board


def test_thirty_equal_methods_show_a_difference_about_one_time_in_twenty(board_of):
    shown = [not all(row.tied_with_best for row in board_of([0] * 30).rows) for _ in range(500)]
    assert 0.015 < np.mean(shown) < 0.07


def test_a_better_method_wins_and_a_worse_one_loses(board_of):
    for _ in range(20):
        first, *equal, last = board_of([0.2, -0.2, *[0] * 28]).rows
        assert (first.first.method, last.first.method) == ("0", "1")
        assert not last.tied_with_best
        assert sum(row.tied_with_best for row in equal) < len(equal) / 2


def test_show_prints_bibtex_with_one_key_for_each_paper(bench):
    entry = bench("show", "deepwalk", "--bibtex").out
    assert entry.startswith("@inproceedings{perozzi2014deepwalk,\n  author = {Perozzi, Bryan and")
    assert entry.split("\n\n")[0] in bench("show", "deepwalk").out
    assert all(own in bench("show", "bibsonomy").out for own in ("Terms", "@inproceedings{kowald"))
    assert bench("show", "majority", "--bibtex").code == 2
    papers = {paper for own in registry.methods() for paper in registry.load_method(own).papers}
    papers |= {paper for own in registry.datasets() for paper in registry.load_dataset(own).card.papers}
    assert len({paper.key for paper in papers}) == len(papers)
    assert r"Wide \& Deep" in replace(papers.pop(), title="Wide & Deep").bibtex()
