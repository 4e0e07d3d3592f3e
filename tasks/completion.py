"""The task `hashtag-completion`."""

from dataclasses import replace

import numpy as np

from socialbench.arrays import Ints, Texts
from socialbench.corpus import Corpus
from socialbench.digests import digest_json
from socialbench.errors import DoesNotFitError
from socialbench.evaluation.hashtags import HashtagExperiment
from socialbench.predicting.requests import HashtagRequest
from socialbench.problems.hashtags import CompletionProblem, as_queries, tuples_of
from socialbench.problems.posts import Posts
from socialbench.task import Task

from .inputs import present
from .repeats import left_out
from .tagged_posts import HashtagProtocol, TaggedPosts, Training


class HashtagCompletion(Task):
    """Given half of a held-out post's tags, rounded down and drawn at random, rank the training tags for the
    rest.

    Posts are split as for hashtag, and one with a single tag is trained on but not scored. A given tag is
    never recommended. likes@5 is what training posts with the recommended tags were liked: only a proxy for
    what adding the tags would do.
    """

    protocol: HashtagProtocol

    def prepare(self, corpus: Corpus) -> HashtagExperiment:
        source = TaggedPosts(corpus, CompletionProblem, self.protocol)
        training, test = source.divided()
        has_several = np.array([len(tags) > 1 for tags in source.tags[test]])
        test = test[has_several]
        source.tally |= left_out(one_tag=np.count_nonzero(~has_several))
        if not len(test):
            raise DoesNotFitError(
                f"no held-out post of {corpus.name} has two tags, to give one and ask for one."
            )
        given, rest = np.empty((2, len(test)), object)
        for place, row in enumerate(test):
            # By the post and the tag alone: people write their main tag first.
            draws = {
                tag: digest_json([self.protocol.split_seed, source.ids[row], tag]) for tag in source.tags[row]
            }
            tags = tuple(sorted(draws, key=draws.__getitem__))
            given[place], rest[place] = tags[: len(tags) // 2], tags[len(tags) // 2 :]
        queries = _queries(source, training, test, given)
        return source.experiment(training, _inputs(training), {"post_id": source.ids[test]}, queries, rest)

    def ask(self, corpus: Corpus) -> HashtagRequest:
        """Further tags for every tagged post; or only for those marked test, which are then not learnt."""
        source = TaggedPosts(corpus, CompletionProblem, self.protocol)
        every = np.concatenate([source.tagged, source.untagged])
        is_test = corpus.column("posts", "split") == "test"
        asked, kept = every[is_test[every]], source.tagged[~is_test[source.tagged]]
        if not (len(asked) and len(kept)):
            asked = kept = source.tagged
        training = source.whole(kept)
        return HashtagRequest(
            ids={"post_id": source.ids[asked]},
            position=asked,
            inputs=_inputs(training),
            problem=training.problem,
            queries=_queries(source, training, asked, source.tags[asked]),
        )


def _queries(source: TaggedPosts, training: Training, rows: Ints, given: Texts) -> Posts:
    """A given tag that training never had has no number, and is left out."""
    known = training.vocabulary.lists(given).counts(len(training.vocabulary))
    return replace(as_queries(source.posts(rows)), given=tuples_of(known))


def _inputs(training: Training) -> frozenset[str]:
    return present(training.inputs | {"given tags": True})
