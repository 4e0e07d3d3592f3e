# ruff: noqa: E501
# fmt: off
from socialbench.entries import MethodEntry

METHODS = (
    MethodEntry("majority", "attributes.majority:Majority", "Training class frequencies"),
    MethodEntry("onehot", "attributes.onehot:OneHot", "Word presence, logistic regression", needs=("text",)),
    MethodEntry("tfidf-svm", "attributes.tfidf_svm:TfidfSvm", "Word and character n-grams, linear SVM", needs=("text",)),
    MethodEntry("word2vec", "attributes.word2vec:Word2Vec", "Pooled word vectors", needs=("text",)),
    MethodEntry("doc2vec", "attributes.doc2vec:Doc2Vec", "One paragraph vector for each user", needs=("text",)),
    MethodEntry("neighbours", "attributes.neighbours:Neighbours", "The adjacency row, logistic regression", needs=("follows",)),
    MethodEntry("label-propagation", "attributes.label_propagation:LabelPropagation", "Labels spread over the graph", needs=("follows",)),
    MethodEntry("deepwalk", "attributes.deepwalk:DeepWalk", "Vectors learnt from random walks", needs=("follows",)),
    MethodEntry("line", "attributes.line:Line", "First- and second-order vectors from edges", needs=("follows",)),
    MethodEntry("deepwalk-label-walk", "attributes.deepwalk_label_walk:LabelWalk", "DeepWalk with labels in the walks", needs=("follows",)),
    MethodEntry("deepwalk-label-loss", "attributes.deepwalk_label_loss:LabelLossWalk", "DeepWalk that also predicts labels", needs=("follows",)),
    MethodEntry("joint", "attributes.joint:Joint", "onehot joined to a label-aware graph vector", needs=("text", "follows")),
    MethodEntry("stacking", "attributes.stacking:Stacking", "A classifier for each feature block, stacked", needs=("text",)),
    MethodEntry("momprofiling", "attributes.momprofiling:MomProfiling", "CLIP vectors in memory units, under attention", extra="neural"),
    MethodEntry("clip-mlp", "attributes.clip_mlp:ClipMlp", "Mean CLIP text and image vectors, MLP", extra="neural"),
    MethodEntry("textcnn", "attributes.textcnn:TextCnn", "Convolutions over word vectors", needs=("text",), extra="neural"),
    MethodEntry("cogltx", "attributes.cogltx:CogLtx", "A judge picks key posts for a reasoner", needs=("text",), extra="neural"),
    MethodEntry("tifnn", "attributes.tifnn:Tifnn", "GRU text by CNN images, the product pooled", needs=("text", "images"), extra="neural"),
    MethodEntry("prnn", "attributes.prnn:Prnn", "The outer product of mean BERT and CNN vectors", needs=("text", "images"), extra="neural"),
    MethodEntry("momnet", "attributes.momnet:MomNet", "BERT and VGG16 vectors fused by attention", needs=("text", "images"), extra="neural"),
    MethodEntry("late-fusion", "attributes.late_fusion:LateFusion", "The mean of each modality's probabilities", needs=("text", "images"), extra="neural"),

    MethodEntry("vsm", "interests.vsm:VectorSpace", "TF-IDF and K-means", needs=("text",)),
    MethodEntry("lda", "interests.lda:Lda", "K-means on mixes of LDA topics", needs=("text",)),
    MethodEntry("bert-lda", "interests.bert_lda:BertLda", "K-means on cosines of BERT vectors with LDA topics", needs=("text",), extra="neural"),
    MethodEntry("embedding-kmeans", "interests.embedding_kmeans:EmbeddingKMeans", "K-means on sentence vectors", needs=("text",), extra="neural"),

    MethodEntry("popular", "hashtags.popular:Popular", "The most used tags"),
    MethodEntry("user-popular", "hashtags.user_popular:UserPopular", "The user's most used tags", needs=("users",)),
    MethodEntry("item-popular", "hashtags.item_popular:ItemPopular", "The item's most used tags", needs=("items",)),
    MethodEntry("popular-mix", "hashtags.popular_mix:PopularMix", "The user's and the item's tags, mixed", needs=("users", "items")),

    MethodEntry("popular", "topics.popular:Popular", "Each item's smoothed click rate"),
    MethodEntry("overlap", "topics.overlap:Overlap", "Topics that the user and the item share", needs=("topics",)),
    MethodEntry("fm", "topics.fm:FactorisationMachine", "A factorisation machine on TF-IDF and topics", extra="neural"),
    MethodEntry("wide-deep", "topics.wide_deep:WideAndDeep", "A linear model on crossed topics, and an MLP", extra="neural"),
    MethodEntry("deepfm", "topics.deepfm:DeepFm", "A factorisation machine and an MLP on shared vectors", extra="neural"),
    MethodEntry("dkn", "topics.dkn:Dkn", "A CNN over words and topics, and attention over the history", extra="neural"),
    MethodEntry("hkn", "topics.hkn:Hkn", "A BiGRU along the hierarchy, and attention over the history", extra="neural"),
)
