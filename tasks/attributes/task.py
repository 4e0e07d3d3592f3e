"""The tasks `gender`, `age` and `region`."""

from dataclasses import replace
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from socialbench.core.arrays import Bools, Ints, Texts
from socialbench.data.corpus import Corpus
from socialbench.data.corpus.labels import ATTRIBUTES, attribute_labels
from socialbench.errors import DoesNotFitError
from socialbench.evaluation.experiment import Names
from socialbench.evaluation.task import Task, Unlabelled
from socialbench.problems.attributes import AttributeProblem, Network
from socialbench.problems.splits import stratified_folds

from ..shared.inputs import all_posts, follow_edges, media_reader, post_inputs, present
from ..shared.numbering import Numbering, number_items, number_users
from ..shared.repeats import enforced, left_out, screen_copies
from ..shared.scored_rows import scored_rows
from ..shared.splitting import given_split, marked_valid, nothing_to_predict
from .cleaning import CleaningProtocol, three_regions
from .copies import user_copies
from .evaluation import AttributeExperiment


class AttributeProtocol(CleaningProtocol):
    folds: int = Field(default=5, ge=2)
    """Stratified folds, for the test and for inner splits, where the dataset marks no such part."""


class RegionProtocol(AttributeProtocol):
    regions: Literal["given", "three"] = "given"
    """three maps Chinese provinces or regions to north (东北, 华北), south
    (华东, 华中, 华南) and west (西南, 西北)."""


class AttributeTask(Task):
    protocol: AttributeProtocol
    attribute: ClassVar[str]

    def prepare(self, corpus: Corpus) -> AttributeExperiment:
        users = number_users(corpus)
        rows, user, labels = self._labelled(corpus, users)
        network, copies = self._network(corpus, users)
        parts, is_valid = self._parts(corpus, rows, labels, network.copies[user])
        parts, counts = screen_copies(parts, copies[user], self.protocol)
        folds = [
            (self._problem(network, user[train], labels[train], is_valid[train]), user[test])
            for train, test in parts
        ]
        scored = np.concatenate([test for _, test in parts])
        classes = sorted({*labels[scored], *(name for problem, _ in folds for name in problem.classes)})
        asked, labelled = user[scored], np.count_nonzero(self._labels(corpus))
        return AttributeExperiment(
            rows=scored_rows(
                corpus, users, {"user_id": users.ids[asked]}, asked, network.copies[asked], network.posts.user
            ),
            row_counts=counts | left_out(unlabelled=len(users) - labelled, filtered=labelled - len(rows)),
            trained_on=[problem.train for problem, _ in folds],
            names=Names(users.ids, number_items(corpus).ids),
            inputs=_inputs(folds[0][0]),
            folds=folds,
            classes=tuple(classes),
            truth=np.searchsorted(np.array(classes, object), labels[scored]),
        )

    def unlabelled(self, corpus: Corpus) -> Unlabelled[AttributeProblem, Ints]:
        users = number_users(corpus)
        rows, user, labels = self._labelled(corpus, users)
        given = users.spread(corpus.column("users", "user_id"), attribute_labels(corpus, self.attribute))
        queries = np.flatnonzero(given == "")
        if not len(queries):
            raise nothing_to_predict(corpus, "user", f"a label for {self.attribute}")
        network = self._network(corpus, users)[0]
        network = replace(network, labelled=network.labelled | (given == ""))
        problem = self._problem(network, user, labels, marked_valid(corpus, "users", rows))
        ids = {"user_id": users.ids[queries]}
        return Unlabelled(ids, users.first_places[queries], _inputs(problem), problem, queries)

    def _network(self, corpus: Corpus, users: Numbering) -> tuple[Network, Ints]:
        """The network, and the users' copies whether or not the splits respect them."""
        posts = all_posts(corpus, users)
        order = np.lexsort((posts.time, posts.user))
        posts = posts.take(order[posts.user[order] >= 0])
        listed = corpus.column("users", "user_id")
        has_label = np.any([attribute_labels(corpus, name) != "" for name in ATTRIBUTES], axis=0)
        follows = follow_edges(corpus, users).matrix(len(users))
        # A region is often derived from coordinates.
        nowhere, copies = np.full(len(posts), np.nan), user_copies(posts, follows)
        network = Network(
            names=users.spread(listed, corpus.column("users", "name")),
            labelled=np.isin(np.arange(len(users)), users(listed[has_label])),
            posts=replace(posts, latitude=nowhere, longitude=nowhere),
            follows=follows,
            read_media=media_reader(corpus),
            copies=enforced(copies, self.protocol),
        )
        return network, copies

    def _labelled(self, corpus: Corpus, users: Numbering) -> tuple[Ints, Ints, Texts]:
        """The rows of `users` that take part, with their numbers and labels."""
        listed, written = corpus.column("users", "user_id"), self._labels(corpus)
        rows = np.flatnonzero(written != "")
        if not len(rows):
            raise DoesNotFitError(
                f"no user of {corpus.name} has a label for {self.attribute} in the users table."
            )
        rows = rows[~self.protocol.left_out(corpus)[rows]]
        rows = rows[np.argsort(users(listed[rows]))]
        self._require_classes(written[rows], f"in {corpus.name}")
        return rows, users(listed[rows]), written[rows]

    def _labels(self, corpus: Corpus) -> Texts:
        return attribute_labels(corpus, self.attribute)

    def _parts(
        self, corpus: Corpus, rows: Ints, labels: Texts, copies: Ints
    ) -> tuple[list[tuple[Ints, Ints]], Bools]:
        """Each fold's training and scored positions in `rows`, and which of `rows` are marked valid."""
        everyone = np.arange(len(rows))
        split = given_split(corpus, "users", rows, self.protocol)
        is_valid = np.zeros(len(rows), bool) if split is None else split == "valid"
        parts = (
            self._folds(everyone, labels, copies)
            if split is None
            else [(everyone[split != "test"], everyone[split == "test"])]
        )
        if self.protocol.evaluate == "valid":
            train = parts[0][0]
            held = is_valid[train]
            parts = [(train[~held], train[held])] if held.any() else self._folds(train, labels, copies)
        return parts, is_valid

    def _folds(self, members: Ints, labels: Texts, copies: Ints) -> list[tuple[Ints, Ints]]:
        codes = np.unique(labels[members], return_inverse=True)[1]
        fold = stratified_folds(codes, self.protocol.folds, self.protocol.split_seed, copies[members])
        return [(members[fold != number], members[fold == number]) for number in np.unique(fold)]

    def _problem(self, network: Network, train: Ints, labels: Texts, valid: Bools) -> AttributeProblem:
        self._require_classes(labels, "among the training users")
        classes, codes = np.unique(labels, return_inverse=True)
        return AttributeProblem(
            network, tuple(classes), train, codes, valid, self.protocol.folds, self.protocol.split_seed
        )

    def _require_classes(self, labels: Texts, where: str) -> None:
        if not len(labels):
            raise DoesNotFitError(f"too few users have a label for {self.attribute} to train on any.")
        if len(set(labels)) < 2:
            raise DoesNotFitError(
                f"{self.attribute} has only one class {where}: {', '.join(set(labels))}. It needs two."
            )


class Gender(AttributeTask):
    """Predict the gender label that a dataset gives each user.

    Without a split column, stratified folds over users are pooled. Unlabelled users stay in the graph.
    """

    attribute, chance_ceiling = "gender", 0.56


class Age(AttributeTask):
    """Predict each user's age group, split as gender is.

    birth_year gives three cohorts: to 1979, the 1980s, and from 1990. Without it, a numeric age gives
    under 30 and 30 or over, and any other ages are the classes themselves.
    """

    attribute, chance_ceiling = "age", 0.41


class Region(AttributeTask):
    """Predict each user's region, split as gender is. The posts' coordinates are withheld."""

    protocol: RegionProtocol
    attribute, chance_ceiling = "region", 0.33

    def _labels(self, corpus: Corpus) -> Texts:
        places = super()._labels(corpus)
        return three_regions(corpus, places) if self.protocol.regions == "three" else places


def _inputs(problem: AttributeProblem) -> frozenset[str]:
    posts = problem.network.posts
    of_training = post_inputs(posts.take(np.flatnonzero(np.isin(posts.user, problem.train))))
    return present(of_training | {"follows": problem.network.follows.nnz})
