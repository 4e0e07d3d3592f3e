"""The papers that several hashtag methods come from."""

from socialbench.core.papers import Paper

TAG_POPULARITY = Paper(
    "Long Time No See: The Probability of Reusing Tags as a Function of Frequency and Recency",
    ("Kowald, Dominik", "Seitlinger, Paul", "Trattner, Christoph", "Ley, Tobias"),
    2014,
    conference="Proceedings of the Companion Publication of the 23rd International Conference on World Wide "
    "Web",
)
COA_MN = Paper(
    "Co-Attention Memory Network for Multimodal Microblog's Hashtag Recommendation",
    ("Ma, Renfeng", "Qiu, Xipeng", "Zhang, Qi", "Hu, X.", "Jiang, Y.-G.", "Huang, X."),
    2019,
    journal="IEEE Transactions on Knowledge and Data Engineering",
)
