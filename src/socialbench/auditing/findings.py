"""What a split has on both of its sides, counted for each family."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import singledispatch
from typing import Any

import numpy as np

from socialbench.arrays import Bools, Floats, Ints, Texts, is_among
from socialbench.evaluation.attributes import AttributeExperiment
from socialbench.evaluation.copies import file_copies, text_codes, text_copies, user_copies
from socialbench.evaluation.experiment import Experiment
from socialbench.evaluation.hashtags import HashtagExperiment
from socialbench.evaluation.inputs import click_inputs, hashtag_inputs, interest_inputs, no_input, user_inputs
from socialbench.evaluation.interests import ClusterExperiment, InterestExperiment
from socialbench.evaluation.topics import TopicExperiment
from socialbench.problems.hashtags import UserTagProblem
from socialbench.problems.posts import Posts
from socialbench.text.tokens import normalise

_EXAMPLES = 3


@dataclass(frozen=True)
class Finding:
    check: str
    count: int
    total: int
    """Zero if the dataset has nothing to check."""
    what: str
    """Completes "`count` of `total` ..."."""
    examples: tuple[str, ...]
    """Ids."""


@singledispatch
def findings(experiment: Experiment[Any]) -> list[Finding]:
    """Of a split that was made with repeats=keep, since a run's own has no copies left to find."""
    raise NotImplementedError(type(experiment))


@findings.register
def _attributes(experiment: AttributeExperiment) -> list[Finding]:
    network, ids = experiment.folds[0][0].network, experiment.names.users
    posts, scored = network.posts, np.concatenate([queries for _, queries in experiment.folds])
    is_empty = no_input(user_inputs(network, scored))

    def repeated(check: str, what: str, groups: Ints, owner: Ints, among: Bools) -> Finding:
        found = np.zeros(len(groups), bool)
        for problem, queries in experiment.folds:
            found |= np.isin(owner, queries) & is_among(groups, groups[np.isin(owner, problem.train)])
        return _finding(check, what, found, ids[owner], np.isin(owner, scored) & among)

    names, everyone = _Phrases(experiment.classes), np.arange(len(ids))
    said = [names.within("\n".join([network.names[user], *network.texts[user]])) for user in scored]
    users, texts, images = (
        user_copies(posts, network.follows),
        text_copies(posts.text),
        file_copies(posts.image),
    )
    return [
        repeated("users", "test users are copies of a training user", users, everyone, everyone >= 0),
        repeated(
            "texts",
            "texts of test users are copies of a training user's",
            texts,
            posts.user,
            posts.text != "",
        ),
        repeated(
            "images", "images of test users are also a training user's", images, posts.user, posts.image != ""
        ),
        Finding("order", 0, 0, "users are split, and not times", ()),
        *_named_classes(said, experiment.classes, experiment.truth, "test users", ids[scored]),
        _finding("no input", "test users have no text, image, item, name or follow", is_empty, ids[scored]),
    ]


@findings.register
def _interests(experiment: ClusterExperiment) -> list[Finding]:
    test, ids = experiment.queries, experiment.rows.ids["post_id"]
    is_empty = no_input(interest_inputs(experiment.problem.train, test), ("text",))
    empty = _finding("no input", "posts to cluster have no text", is_empty, ids)
    if not isinstance(experiment, InterestExperiment):
        return [Finding("split", 0, 0, "without categories, nothing is held out", ()), empty]
    said = list(map(_Phrases(experiment.classes).within, test.text))
    named = _named_classes(said, experiment.classes, experiment.truth, "test posts", ids)
    return [*_across_posts(experiment, experiment.problem.train, test), *named, empty]


@findings.register
def _hashtags(experiment: HashtagExperiment) -> list[Finding]:
    train, test, (ids,) = experiment.problem.train, experiment.queries, experiment.rows.ids.values()
    is_empty = no_input(hashtag_inputs(experiment.problem, test))
    if isinstance(experiment.problem, UserTagProblem):
        return [
            _finding("users", "test users are in training too", np.isin(test.user, train.user), ids),
            Finding("posts", 0, 0, "no test post is given; to check them, audit the task hashtag", ()),
            _finding("no input", "test users have no training post and follow nobody", is_empty, ids),
        ]
    tags = np.array(experiment.problem.tags, object)
    query, tag = experiment.truth[:, : len(tags)].nonzero()
    plain, says = _plain(test.text), np.zeros(len(test), bool)
    for own, name in zip(query, _plain(tags)[tag], strict=True):
        says[own] |= name in plain[own] and bool(_Phrases([name]).within(plain[own]))
    return [
        *_across_posts(experiment, train, test),
        _finding("answers", "test texts have one of their tags as a plain word", says, ids, test.text != ""),
        _finding(
            "no input", "test posts have no text or image, and no user or item seen before", is_empty, ids
        ),
    ]


@findings.register
def _topics(experiment: TopicExperiment) -> list[Finding]:
    problem, test, names = experiment.problem, experiment.queries, experiment.names
    train, width, users = problem.impressions, len(names.items), names.users[test.user]
    titles = text_codes(_plain(problem.knowledge.titles))
    in_history = np.isin(
        test.impression * width + test.item, test.histories.owners * width + test.histories.values
    )
    asked = np.unique(test.user)
    is_empty = ~np.isin(asked, test.user[~no_input(click_inputs(problem, test))])
    pairs = np.isin(test.user * width + test.item, train.user * width + train.item)
    is_shown = is_among(titles[test.item], titles[train.item])
    return [
        _finding("users", "test users are in training too", np.isin(asked, train.user), names.users[asked]),
        _finding("users", "test candidates were shown to the same user in training", pairs, users),
        _finding(
            "texts",
            "test candidates have a title shown in training",
            is_shown,
            names.items[test.item],
            titles[test.item] >= 0,
        ),
        Finding("images", 0, 0, "the task reads no images", ()),
        _later(train.time, test.time, names.users[train.user]),
        _finding(
            "answers", "clicked test candidates are in their own history", in_history, users, experiment.truth
        ),
        _finding("answers", "unclicked ones are, for comparison", in_history, users, ~experiment.truth),
        _finding("no input", "test users have no history and follow no topic", is_empty, names.users[asked]),
    ]


def _across_posts(experiment: Experiment[Any], train: Posts, test: Posts) -> list[Finding]:
    (ids,), names = experiment.rows.ids.values(), experiment.names
    asked = np.unique(test.user[test.user >= 0])

    def copied(check: str, find: Callable[[Texts], Ints], of_test: Texts, of_train: Texts) -> Finding:
        found = is_among(*np.split(find(np.concatenate([of_test, of_train])), [len(of_test)]))
        return _finding(check, f"test {check} are copies of a training post's", found, ids, of_test != "")

    return [
        _finding("users", "test users are in training too", np.isin(asked, train.user), names.users[asked]),
        copied("texts", text_copies, test.text, train.text),
        copied("images", file_copies, test.image, train.image),
        _later(train.time, test.time, names.trained),
    ]


def _named_classes(
    said: list[set[str]], classes: tuple[str, ...], truth: Ints, rows: str, ids: Texts
) -> list[Finding]:
    plain = _plain(np.array(classes, object))
    own = np.array([plain[label] in found for found, label in zip(said, truth, strict=True)])
    others = np.array([len(found) for found in said]) > own
    return [
        _finding("answers", f"{rows} have their own class as a word", own, ids),
        _finding("answers", f"{rows} have another class as a word, for comparison", others, ids),
    ]


def _later(train: Floats, test: Floats, ids: Texts) -> Finding:
    first = np.nanmin(test, initial=np.inf)
    timed = ~np.isnan(train) & (first < np.inf)
    return _finding("order", "training rows are later than the first test row", train > first, ids, timed)


def _finding(check: str, what: str, found: Bools, ids: Texts, among: Bools | None = None) -> Finding:
    among = np.ones(len(found), bool) if among is None else among
    examples = tuple(sorted(set(ids[found & among]))[:_EXAMPLES])
    what = what if among.any() else "the dataset has none to check"
    return Finding(check, int((found & among).sum()), int(among.sum()), what, examples)


def _plain(texts: Texts) -> Texts:
    return np.array([" ".join(normalise(text).split()) for text in texts], object)


class _Phrases:
    """Finds whole words. Chinese has no spaces, so there any place will do."""

    def __init__(self, phrases: Iterable[str]) -> None:
        plain = sorted(_plain(np.array(list(phrases), object)), key=len, reverse=True)
        letter = r"[^\W\u3040-\u9fff]"

        def bounded(phrase: str) -> str:
            before = f"(?<!{letter})" if re.match(letter, phrase) else ""
            return before + re.escape(phrase) + (f"(?!{letter})" if re.match(letter, phrase[-1:]) else "")

        self._pattern = re.compile("|".join(map(bounded, plain)))

    def within(self, text: str) -> set[str]:
        return set(self._pattern.findall(normalise(text)))
