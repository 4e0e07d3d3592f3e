"""From a file's answers to the predictions that each family's evaluator takes."""

from functools import singledispatch
from typing import Any

import numpy as np

from socialbench.arrays import Floats
from socialbench.corpus.cells import read_label
from socialbench.corpus.schema import letters
from socialbench.errors import InputError, unknown_name
from socialbench.evaluation.attributes import AttributeExperiment, ClassPredictions
from socialbench.evaluation.experiment import Experiment
from socialbench.evaluation.hashtags import HashtagExperiment, RankedTags
from socialbench.evaluation.inputs import hashtag_inputs, interest_inputs, no_input, user_inputs
from socialbench.evaluation.interests import TOP_WORDS, ClusterExperiment, Clusters
from socialbench.evaluation.probabilities import METRICS
from socialbench.evaluation.ranking import DEPTH
from socialbench.evaluation.ties import best_columns
from socialbench.evaluation.topics import AT_THRESHOLD, ClickScores, TopicExperiment
from socialbench.exchange.answers import Answers

_FROM_LABELS = dict.fromkeys(("auc", *METRICS), "the file has labels, and no scores")
_SCORES_AT_ONCE = 4_000_000


@singledispatch
def read_predictions(experiment: Experiment[Any], answers: Answers) -> tuple[Any, dict[str, str]]:
    """The predictions, and the reason for each metric that the file says too little for."""
    raise NotImplementedError(type(experiment))


@read_predictions.register
def _attributes(experiment: AttributeExperiment, answers: Answers) -> tuple[ClassPredictions, dict[str, str]]:
    answers.match(experiment.rows.ids)
    number = {name: position for position, name in enumerate(experiment.classes)}
    known = {name for problem, _ in experiment.folds for name in problem.classes}
    # R writes score:under 30 as score.under.30.
    respelt = {letters(name): name for name in number}
    named = {read_label(name): column for name, column in answers.prefixed("score").items()}
    columns = {
        name if name in number else respelt.get(letters(name), name): own for name, own in named.items()
    }
    if not columns and "predicted" not in answers:
        raise InputError(f"{answers.origin.name} needs a column score:CLASS for each class, or predicted.")
    for name in sorted(columns.keys() - number.keys()):
        raise InputError(f"{answers.origin.name}: {unknown_name('class', name, known)}")
    for name in sorted(known - columns.keys()) if columns else ():
        raise InputError(f"{answers.origin.name}: no column score:{name}.")
    scores: Floats = np.zeros((len(experiment.truth), len(number)))
    if columns:
        scores[:, [number[name] for name in columns]] = answers.probabilities(list(columns.values()))
    chosen = best_columns(scores, 1, experiment.rows.tie_seeds)[:, 0]
    if "predicted" in answers:
        labels = [answers.spelt_as(read_label(text), number) for text in answers.column("predicted")]
        chosen = np.array([number.get(label, -1) for label in labels])
        answers.refuse(chosen < 0, f"predicted is not one of {', '.join(sorted(known))}")
    asked = np.concatenate([queries for _, queries in experiment.folds])
    empty = no_input(user_inputs(experiment.folds[0][0].network, asked))
    if not columns:
        return ClassPredictions(np.eye(len(number))[chosen], chosen, empty), _FROM_LABELS
    return ClassPredictions(scores, chosen, empty), {}


@read_predictions.register
def _interests(experiment: ClusterExperiment, answers: Answers) -> tuple[Clusters, dict[str, str]]:
    """The training posts are answered too, since they name the clusters."""
    trained, asked = experiment.names.trained, experiment.rows.ids["post_id"]
    every, place = np.unique(np.concatenate([trained, asked]), return_inverse=True)
    answers.match({"post_id": every})
    if columns := list(answers.prefixed("weight").values()):
        _allow(len(columns), experiment, answers)
        weights, unknown = answers.probabilities(columns), {}
    else:
        numbers = answers.column("cluster")
        answers.refuse(np.isnan(numbers), "cluster is empty")
        clusters, cluster = np.unique(numbers, return_inverse=True)
        _allow(len(clusters), experiment, answers)
        weights, unknown = np.eye(len(clusters))[cluster], dict(_FROM_LABELS)
    words: list[list[str]] = [[] for _ in weights.T]
    if "words" in answers:
        # A row whose weights tie may have the words of either cluster.
        is_clear = (weights == weights.max(axis=1, keepdims=True)).sum(axis=1) == 1
        for own, listed in zip(
            weights[is_clear].argmax(axis=1), answers.column("words")[is_clear], strict=True
        ):
            words[own] = words[own] or list(listed[:TOP_WORDS])
    else:
        unknown |= dict.fromkeys(("npmi", "word_diversity"), "the file has no column of words")
    empty = no_input(interest_inputs(experiment.problem.train, experiment.queries), ("text",))
    return Clusters(weights[place[: len(trained)]], weights[place[len(trained) :]], words, empty), unknown


def _allow(clusters: int, experiment: ClusterExperiment, answers: Answers) -> None:
    if clusters > (most := experiment.problem.clusters):
        raise InputError(f"{answers.origin.name} has {clusters:,} clusters, where {most} are allowed.")


@read_predictions.register
def _hashtags(experiment: HashtagExperiment, answers: Answers) -> tuple[RankedTags, dict[str, str]]:
    """A list is best first. A short one goes on in the order that breaks ties."""
    answers.match(experiment.rows.ids)
    number = {tag: position for position, tag in enumerate(experiment.problem.tags)}
    depth, given = min(DEPTH, len(number)), experiment.queries.given
    batch, longest = max(1, _SCORES_AT_ONCE // len(number)), depth + max(map(len, given))
    batches = np.split(experiment.rows.tie_seeds, range(batch, len(given), batch))
    fillers = np.concatenate(
        [best_columns(np.zeros((len(seeds), len(number))), longest, seeds) for seeds in batches]
    )
    ranked = []
    for query, listed in enumerate(answers.column("tags")):
        tags = [answers.spelt_as(tag, number) for tag in listed]
        if unknown := [tag for tag in tags if tag not in number]:
            cause = f"{unknown[0][:60]!r} is not a training tag; rank only those, separated by |"
            raise answers.error(query, cause)
        order = dict.fromkeys([*map(number.__getitem__, tags), *fillers[query].tolist()])
        ranked.append(sorted(order, key=given[query].__contains__)[:depth])
    by_rank = np.tile(1 / np.arange(1, depth + 1), (len(ranked), 1))
    empty = no_input(hashtag_inputs(experiment.problem, experiment.queries))
    return RankedTags(np.array(ranked), by_rank, empty), {}


@read_predictions.register
def _topics(experiment: TopicExperiment, answers: Answers) -> tuple[ClickScores, dict[str, str]]:
    keys: dict[str, Any] = {name: own for name, own in experiment.rows.ids.items() if (own != "").any()}
    time = experiment.queries.time
    # Where impressions have no ids, only its time tells one sight of an item from the next.
    if not np.isnan(time).all() and len(set(zip(*keys.values(), strict=True))) < len(time):
        keys["time"] = time
    answers.match(keys)
    scores = answers.probabilities(["score"], whole=False)[:, 0]
    return ClickScores(scores, None, {}), dict.fromkeys(AT_THRESHOLD, "a file comes with no threshold")
