"""scikit-learn estimators as methods."""

import pytest
from sklearn.cluster import AgglomerativeClustering, KMeans
from sklearn.decomposition import LatentDirichletAllocation, TruncatedSVD
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LinearRegression, LogisticRegression, SGDClassifier
from sklearn.mixture import GaussianMixture
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer
from sklearn.svm import LinearSVC

import socialbench
from socialbench import Corpus, InputError
from socialbench.testing import MethodContract
from support.corpora import small_tables
from support.harness import predictions_of


def words(vectoriser=TfidfVectorizer):
    return vectoriser(analyzer=socialbench.tokenise)


@pytest.mark.slow
class TestATextPipeline(MethodContract):
    task, method = "age", make_pipeline(words(), SGDClassifier())


@pytest.mark.slow
class TestABareClassifier(MethodContract):
    task, method = "region", LogisticRegression(C=100)


class TestAClusterer(MethodContract):
    task, method = "interests", KMeans(n_init=3)


class TestATagger(MethodContract):
    task, method = "hashtag", MultinomialNB(alpha=0.05)


class TestAClickModel(MethodContract):
    task, method = "topic-rec", LogisticRegression()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("task", "estimator", "floor"),
    [
        ("gender", GaussianNB(), 0.55),
        ("gender", GridSearchCV(make_pipeline(words(), LinearSVC()), {"linearsvc__C": [0.1, 1]}, cv=2), 0.6),
        ("interests", make_pipeline(words(CountVectorizer), LatentDirichletAllocation(6, max_iter=3)), 0.02),
        ("interests", GaussianMixture(6, covariance_type="diag"), 0.02),
        ("interests", make_pipeline(TruncatedSVD(8), Normalizer(), AgglomerativeClustering(6)), 0.05),
    ],
    ids=lambda value: type(value).__name__,
)
def test_other_kinds_of_estimator_run(task, estimator, floor):
    assert socialbench.run(task, estimator, protocol={"folds": 2} if task == "gender" else {}).score > floor


def test_without_text_an_estimator_gets_the_graph_or_the_user(demo):
    tables = demo.tables
    graph = Corpus(users=tables["users"], follows=tables["follows"])
    assert socialbench.run("region", LogisticRegression(C=100), graph).score > 0.33
    with pytest.raises(InputError, match="reads text"):
        socialbench.run("region", make_pipeline(words(), LinearSVC()), graph)
    posts = tables["posts"][["user_id", "time"]].assign(tags=demo.post_tags())
    popular = socialbench.run("hashtag", "popular").score
    assert socialbench.run("hashtag", MultinomialNB(alpha=0.1), Corpus(posts=posts)).score > popular


def test_an_estimators_parameters_tell_its_rows_apart_and_it_is_left_unfitted():
    corpus, estimator = Corpus(**small_tables()), make_pipeline(words(), LogisticRegression(C=3))
    first = socialbench.run("gender", estimator, corpus)
    second = socialbench.run("gender", estimator, corpus, settings={"logisticregression__C": 0.1})
    assert first.method == "TfidfVectorizer+LogisticRegression"
    assert [record.settings["logisticregression__C"] for record in (first, second)] == [3, 0.1]
    assert not predictions_of(first).equals(predictions_of(second))
    assert len(socialbench.leaderboard()[0].rows) == 2
    assert not hasattr(estimator[-1], "coef_")
    for wrong in (LinearRegression(), LogisticRegression, 3):
        with pytest.raises(InputError):
            socialbench.run("gender", wrong, corpus)


def test_closures_tell_estimators_apart_and_classes_may_be_named():
    def first(size):
        return make_pipeline(TfidfVectorizer(preprocessor=lambda text: text[:size]), LogisticRegression())

    corpus = Corpus(**small_tables())
    assert len({socialbench.run("gender", first(size), corpus).predictions for size in (8, 500)}) == 2
    lopsided = socialbench.run("gender", LogisticRegression(class_weight={"Female": 1e-3, "male": 1}), corpus)
    assert set(predictions_of(lopsided)["predicted"]) == {"male"}


def test_more_clusters_than_the_task_allows_fail():
    with pytest.raises(socialbench.RunError, match="made 30 clusters, where 6 are allowed"):
        socialbench.run("interests", KMeans(30))
