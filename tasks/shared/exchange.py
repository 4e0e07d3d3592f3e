"""The tables that several families write for `bench split`."""

from dataclasses import fields
from typing import Any

import numpy as np
import pandas as pd

from socialbench.core.arrays import Bools, Ints, Ragged, Sparse, Texts
from socialbench.data.corpus.cells.paths import BETWEEN_PATHS
from socialbench.evaluation.experiment import Experiment, Names
from socialbench.evaluation.metrics import METRICS
from socialbench.problems.posts import Posts

LABELS_ONLY = {name: "the file has labels, and no scores" for name in METRICS if METRICS[name].needs_scores}
"""The metrics that a submission without scores leaves undefined."""


def both_parts(experiment: Experiment[Any], train: Posts, valid: Bools, test: Posts) -> pd.DataFrame:
    names = experiment.names
    parts = [
        posts_table(train, names).assign(post_id=names.trained, split=split_column(valid)),
        posts_table(test, names).assign(post_id=experiment.rows.ids["post_id"], split="test"),
    ]
    return pd.concat(parts).set_index("post_id").reset_index()


def posts_table(posts: Posts, names: Names) -> pd.DataFrame:
    ids = {"user_id": _named(posts.user, names.users), "item_id": _named(posts.item, names.items)}
    apart = ("user", "item", "given", "copies", "more_images")
    table = pd.DataFrame(ids | {f.name: getattr(posts, f.name) for f in fields(posts) if f.name not in apart})
    images = (
        BETWEEN_PATHS.join((first, *more)) for first, more in zip(posts.image, posts.more_images, strict=True)
    )
    return table.assign(image=list(images))


def follows_table(follows: Sparse, names: Names) -> pd.DataFrame:
    edges = follows.tocoo()
    return pd.DataFrame(
        {"user_id": names.users[edges.row], "follows_id": names.users[edges.col], "weight": edges.data}
    )


def split_column(valid: Bools) -> Texts:
    return np.where(valid, "valid", "train").astype(object)


def _named(numbers: Ints, ids: Texts) -> Texts:
    return np.append(ids, "")[numbers]


def id_lists(lists: Ragged, ids: Texts) -> Any:
    return [ids[lists[row]].tolist() for row in range(len(lists))]
