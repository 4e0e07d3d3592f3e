"""The task `hashtag`."""

from socialbench.data.corpus import Corpus
from socialbench.evaluation.task import Task, Unlabelled
from socialbench.problems.hashtags import HashtagProblem, as_queries
from socialbench.problems.posts import Posts

from ..shared.inputs import present
from ..shared.splitting import nothing_to_predict
from .evaluation import HashtagExperiment
from .tagged_posts import HashtagProtocol, TaggedPosts


class Hashtag(Task):
    """Rank all training tags for each held-out post. Posts without tags take no part.

    Tags come from the tags column, or else from the hashtags in the text. Every marked hashtag is taken
    out of the text that a method sees, and a test post's likes are withheld.
    """

    protocol: HashtagProtocol
    chance_ceiling = 0.06

    def prepare(self, corpus: Corpus) -> HashtagExperiment:
        source = TaggedPosts(corpus, HashtagProblem, self.protocol)
        training, test = source.divided()
        ids, queries = {"post_id": source.ids[test]}, as_queries(source.posts(test, training.vocabulary))
        return source.experiment(training, present(training.inputs), ids, queries, source.tags[test])

    def unlabelled(self, corpus: Corpus) -> Unlabelled[HashtagProblem, Posts]:
        source = TaggedPosts(corpus, HashtagProblem, self.protocol)
        if not len(source.untagged):
            raise nothing_to_predict(corpus, "post", "tags")
        training = source.whole(source.tagged)
        ids = {"post_id": source.ids[source.untagged]}
        queries = as_queries(source.posts(source.untagged, training.vocabulary))
        return Unlabelled(ids, source.untagged, present(training.inputs), training.problem, queries)
