"""The task `hashtag`."""

from dataclasses import replace

import numpy as np

from socialbench.arrays import Ragged, Sparse, Texts, shuffled
from socialbench.corpus import Corpus
from socialbench.corpus.labels import post_tags
from socialbench.errors import DoesNotFitError
from socialbench.evaluation.hashtags import HashtagExperiment
from socialbench.problems.hashtags import HashtagProblem, as_queries
from socialbench.task import Task
from socialbench.text.hashtags import remove_hashtags

from .inputs import all_posts, follow_matrix, media_reader, post_inputs, present
from .numbering import Numbering, flatten, number_users, post_order
from .scored_rows import scored_rows
from .splitting import HoldoutProtocol, divide_rows


class HashtagProtocol(HoldoutProtocol):
    shuffle_images: bool = False
    """A control: deal the images out at random, within the training part and within the test."""


class Hashtag(Task):
    """Rank all training tags for each held-out post. Posts without tags take no part.

    Tags come from the tags column, or else from the hashtags in the text. Every marked hashtag is taken
    out of the text that a method sees, and a test post's likes are withheld.
    """

    protocol: HashtagProtocol

    def prepare(self, corpus: Corpus) -> HashtagExperiment:
        tags = post_tags(corpus)
        order, ids = post_order(corpus)
        rows = order[tags[order].astype(bool)]
        if not len(rows):
            raise DoesNotFitError(
                f"no post of {corpus.name} has tags, in a tags column or as #tag in its text."
            )
        users = number_users(corpus)
        everything = all_posts(corpus, users)
        posts, tags = everything.take(rows), tags[rows]
        posts = replace(posts, text=np.array([remove_hashtags(text) for text in posts.text], object))
        holdout = self.protocol.rule_for(corpus, "posts", rows, posts.time)
        train, test, valid = divide_rows(
            corpus,
            "posts",
            rows,
            self.protocol,
            lambda some: holdout.select(posts.time[some], posts.user[some]),
        )
        if self.protocol.shuffle_images:
            if not (posts.image != "").any():
                raise DoesNotFitError(f"shuffle_images needs images, and {corpus.name} has none.")
            for part in (train, test):
                posts.image[part] = posts.image[part[shuffled(len(part), self.protocol.split_seed)]]
        vocabulary = Numbering(flatten(tags[train]))
        problem = HashtagProblem(
            train=posts.take(train),
            tags=tuple(vocabulary.ids),
            train_tags=vocabulary.lists(tags[train]).counts(len(vocabulary)),
            users=len(users),
            items=int(everything.item.max()) + 1,
            follows=follow_matrix(corpus, users),
            read_media=media_reader(corpus),
            valid=valid,
            holdout=holdout,
        )
        return HashtagExperiment(
            rows=scored_rows(
                corpus, users, {"post_id": ids[rows[test]]}, posts.user[test], problem.train.user
            ),
            trained_on=[rows[train]],
            inputs=present(post_inputs(problem.train) | {"follows": problem.follows.nnz}),
            problem=problem,
            queries=as_queries(posts.take(test)),
            truth=_truth(tags[test], vocabulary),
        )


def _truth(tags: Texts, vocabulary: Numbering) -> Sparse:
    lists, names = vocabulary.lists(tags), flatten(tags)
    unseen = Numbering(names[lists.values < 0])
    columns = np.where(lists.values < 0, len(vocabulary) + unseen(names), lists.values)
    return Ragged(columns, lists.offsets).counts(len(vocabulary) + len(unseen))
