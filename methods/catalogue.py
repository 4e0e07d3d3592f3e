# ruff: noqa: E501
# fmt: off
from socialbench.entries import MethodEntry

METHODS = (
    MethodEntry("majority", "attributes.majority:Majority", "Training class frequencies"),
    MethodEntry("onehot", "attributes.onehot:OneHot", "Word presence, logistic regression", needs=("text",)),
    MethodEntry("tfidf-svm", "attributes.tfidf_svm:TfidfSvm", "Word and character n-grams, linear SVM", needs=("text",)),

    MethodEntry("vsm", "interests.vsm:VectorSpace", "TF-IDF and K-means", needs=("text",)),

    MethodEntry("popular", "hashtags.popular:Popular", "The most used tags"),
    MethodEntry("user-popular", "hashtags.user_popular:UserPopular", "The user's most used tags", needs=("users",)),
    MethodEntry("item-popular", "hashtags.item_popular:ItemPopular", "The item's most used tags", needs=("items",)),
    MethodEntry("popular-mix", "hashtags.popular_mix:PopularMix", "The user's and the item's tags, mixed", needs=("users", "items")),

    MethodEntry("popular", "topics.popular:Popular", "Each item's smoothed click rate"),
    MethodEntry("overlap", "topics.overlap:Overlap", "Topics that the user and the item share", needs=("topics",)),
)
