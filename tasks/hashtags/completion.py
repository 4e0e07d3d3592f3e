"""The task `hashtag-completion`."""

from dataclasses import replace

import numpy as np

from socialbench.cache.digests import digest_json
from socialbench.core.arrays import Ints, Texts
from socialbench.data.corpus import Corpus
from socialbench.errors import DoesNotFitError
from socialbench.evaluation.task import Task, Unlabelled
from socialbench.problems.hashtags import CompletionProblem, HashtagProblem, as_queries, tuples_of
from socialbench.problems.posts import Posts

from ..shared.inputs import present
from ..shared.repeats import left_out
from .evaluation import HashtagExperiment
from .tagged_posts import HashtagProtocol, TaggedPosts, TrainingPart


class HashtagCompletion(Task):
    """Given half of a held-out post's tags, rounded down and drawn at random, rank the training tags for the
    rest.

    Posts are split as for hashtag, and one with a single tag is trained on but not scored. A given tag is
    never recommended. likes@5 is what training posts with the recommended tags were liked: only a proxy for
    what adding the tags would do.
    """

    protocol: HashtagProtocol
    chance_ceiling = 0.05

    def prepare(self, corpus: Corpus) -> HashtagExperiment:
        source = TaggedPosts(corpus, CompletionProblem, self.protocol)
        training, test = source.divided()
        has_several = np.array([len(tags) > 1 for tags in source.tags[test]])
        test = test[has_several]
        source.counts |= left_out(one_tag=np.count_nonzero(~has_several))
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

    def unlabelled(self, corpus: Corpus) -> Unlabelled[HashtagProblem, Posts]:
        """Further tags for every tagged post; or only for those marked test, which are then not learnt."""
        source = TaggedPosts(corpus, CompletionProblem, self.protocol)
        every = np.concatenate([source.tagged, source.untagged])
        is_test = corpus.column("posts", "split") == "test"
        asked, kept = every[is_test[every]], source.tagged[~is_test[source.tagged]]
        if not (len(asked) and len(kept)):
            asked = kept = source.tagged
        training = source.whole(kept)
        queries = _queries(source, training, asked, source.tags[asked])
        return Unlabelled({"post_id": source.ids[asked]}, asked, _inputs(training), training.problem, queries)


def _queries(source: TaggedPosts, training: TrainingPart, rows: Ints, given: Texts) -> Posts:
    """A given tag that training never had has no number, and is left out."""
    known = training.vocabulary.lists(given).counts(len(training.vocabulary))
    return replace(as_queries(source.posts(rows, training.vocabulary)), given=tuples_of(known))


def _inputs(training: TrainingPart) -> frozenset[str]:
    return present(training.inputs | {"given tags": True})
