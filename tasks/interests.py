"""The task `interests`."""

import numpy as np
import pandas as pd

from socialbench.corpus import Corpus
from socialbench.errors import DoesNotFitError
from socialbench.evaluation.interests import InterestExperiment
from socialbench.problems.interests import InterestProblem
from socialbench.problems.splits import Holdout
from socialbench.task import Task

from .inputs import all_posts, post_inputs, present
from .numbering import number_users, post_order
from .scored_rows import scored_rows
from .splitting import ShareProtocol, divide_rows


class Interests(Task):
    """Cluster posts without their labels, and compare the clusters with the category column.

    Without a split column, posts are held out at random. A post with no category is trained on, and not
    scored. The method is told the number of categories among the training posts.
    """

    protocol: ShareProtocol

    def prepare(self, corpus: Corpus) -> InterestExperiment:
        if not corpus.has("posts", "category"):
            raise DoesNotFitError(f"no post of {corpus.name} has a category to score the clusters against.")
        users = number_users(corpus)
        posts, category, split = (
            all_posts(corpus, users),
            corpus.column("posts", "category"),
            corpus.column("posts", "split"),
        )
        order, ids = post_order(corpus)
        labelled = order[category[order] != ""]
        holdout = Holdout("random", self.protocol.test_share, self.protocol.split_seed)
        kept, held, _ = divide_rows(
            corpus,
            "posts",
            labelled,
            self.protocol,
            lambda some: holdout.select(posts.time[labelled[some]], posts.user[labelled[some]]),
        )
        is_train = (category == "") & ~np.isin(split, ["test", self.protocol.evaluate])
        is_train[labelled[kept]] = True
        train, test = order[is_train[order]], labelled[held]
        known = sorted(set(category[train]) - {""})
        if len(known) < 2:
            raise DoesNotFitError(
                f"category has only one class among the training posts: {known[0]}. It needs two."
            )
        # Classes that only the test has come last, where they can't move a tie between the others.
        classes = pd.Index([*known, *sorted(set(category[test]) - set(known))], dtype=object)
        problem = InterestProblem(posts.take(train), len(known), split[train] == "valid", holdout)
        return InterestExperiment(
            rows=scored_rows(corpus, users, {"post_id": ids[test]}, posts.user[test], problem.train.user),
            trained_on=[train],
            inputs=present(post_inputs(problem.train)),
            problem=problem,
            queries=posts.take(test),
            classes=tuple(classes),
            train_truth=classes.get_indexer(pd.Index(category[train], dtype=object)),
            truth=classes.get_indexer(pd.Index(category[test], dtype=object)),
        )
