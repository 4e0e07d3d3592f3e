"""The sources that several methods come from."""

USER_REPRESENTATIONS = (
    "Sun, Ding and Liu, Harbin Institute of Technology: a comparison of user representations for "
    "attribute classification, Journal of Chinese Information Processing."
)
DEEPWALK = "Perozzi, Al-Rfou and Skiena 2014. DeepWalk: Online Learning of Social Representations."
MOMPROFILING = (
    "Liu, Li, Long and Wang 2023. Working Memory Theory Driven Natural Attribute Prediction Model for Social "
    "Media User Profiling. doi:10.16451/j.cnki.issn1003-6059.202310002."
)
BERT_LDA = "User Interest Model Construction Method Based on BERT Model and LDA Topic Model."
TAG_POPULARITY = (
    "Kowald, Seitlinger, Trattner and Ley 2014. Long Time No See: The Probability of Reusing Tags as a "
    "Function of Frequency and Recency."
)
COA_MN = "Ma et al. 2019. Co-attention Memory Network for Multimodal Microblog's Hashtag Recommendation."
