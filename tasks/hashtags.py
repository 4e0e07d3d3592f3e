"""The task `hashtag`."""

from socialbench.corpus import Corpus
from socialbench.evaluation.hashtags import HashtagExperiment
from socialbench.predicting.requests import HashtagRequest
from socialbench.problems.hashtags import HashtagProblem, as_queries
from socialbench.task import Task

from .inputs import present
from .splitting import nothing_to_predict
from .tagged_posts import HashtagProtocol, TaggedPosts


class Hashtag(Task):
    """Rank all training tags for each held-out post. Posts without tags take no part.

    Tags come from the tags column, or else from the hashtags in the text. Every marked hashtag is taken
    out of the text that a method sees, and a test post's likes are withheld.
    """

    protocol: HashtagProtocol

    def prepare(self, corpus: Corpus) -> HashtagExperiment:
        source = TaggedPosts(corpus, HashtagProblem, self.protocol)
        training, test = source.divided()
        ids, queries = {"post_id": source.ids[test]}, as_queries(source.posts(test))
        return source.experiment(training, present(training.inputs), ids, queries, source.tags[test])

    def ask(self, corpus: Corpus) -> HashtagRequest:
        source = TaggedPosts(corpus, HashtagProblem, self.protocol)
        if not len(source.untagged):
            raise nothing_to_predict(corpus, "post", "tags")
        training = source.whole(source.tagged)
        return HashtagRequest(
            ids={"post_id": source.ids[source.untagged]},
            position=source.untagged,
            inputs=present(training.inputs),
            problem=training.problem,
            queries=as_queries(source.posts(source.untagged)),
        )
