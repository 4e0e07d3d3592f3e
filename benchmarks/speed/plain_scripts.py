"""What a researcher would write with pandas and scikit-learn: read the CSV files, fit, and print one score.

Each imports only what it needs, since its whole process is timed.
"""

import sys
from collections import Counter

import pandas as pd


def user_popular(folder: str) -> float:
    posts = pd.read_csv(f"{folder}/posts.csv", dtype=str).fillna("")
    posts["tags"] = posts["text"].str.lower().str.findall(r"#(\w+)").map(set)
    posts = posts[posts["tags"].map(len) > 0].sample(frac=1, random_state=0)
    train, test = posts.iloc[len(posts) // 5 :], posts.iloc[: len(posts) // 5]
    common = [tag for tag, _ in Counter(train["tags"].explode()).most_common(5)]
    by_user = train.explode("tags").groupby("user_id")["tags"]
    used = {user: Counter(tags).most_common(5) for user, tags in by_user}
    best = {user: list(dict.fromkeys([tag for tag, _ in tags] + common))[:5] for user, tags in used.items()}
    pairs = zip(test["user_id"], test["tags"], strict=True)
    return sum(2 * len(tags & {*best.get(user, common)}) / (5 + len(tags)) for user, tags in pairs) / len(
        test
    )


def bag_of_words(folder: str) -> float:
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.metrics import f1_score

    users = pd.read_csv(f"{folder}/users.csv", dtype=str).dropna(subset="gender")
    posts = pd.read_csv(f"{folder}/posts.csv", dtype=str).fillna("")
    texts = users["user_id"].map(posts.groupby("user_id")["text"].agg(" ".join)).fillna("")
    is_train = users["split"] == "train"
    words = CountVectorizer(binary=True, min_df=2)
    model = LogisticRegression(max_iter=1000).fit(
        words.fit_transform(texts[is_train]), users["gender"][is_train]
    )
    predicted = model.predict(words.transform(texts[~is_train]))
    return float(f1_score(users["gender"][~is_train], predicted, average="macro"))


def tfidf_kmeans(folder: str) -> float:
    import rjieba
    from sklearn.cluster import KMeans
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.metrics import normalized_mutual_info_score

    posts = pd.read_csv(f"{folder}/posts.csv", dtype=str).fillna("")
    vectors = TfidfVectorizer(analyzer=rjieba.cut, min_df=2, sublinear_tf=True).fit_transform(posts["text"])
    clusters = KMeans(posts["category"].nunique(), n_init=10, random_state=0).fit_predict(vectors)
    return float(normalized_mutual_info_score(posts["category"], clusters))


if __name__ == "__main__":
    print(globals()[sys.argv[1]](sys.argv[2]))
