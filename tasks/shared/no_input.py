"""Which queries give a method nothing to read."""

from collections.abc import Collection, Mapping

import numpy as np

from socialbench.core.arrays import Bools, Texts, is_among
from socialbench.problems.posts import Posts


def no_input(has: Mapping[str, Bools], kinds: Collection[str] = ()) -> Bools:
    """The queries that have none of the `kinds` which a method reads. If it names none, any input counts."""
    named = {kind for either in kinds for kind in either.split(" or ")} & has.keys()
    return np.asarray(~np.any([has[kind] for kind in named or has], axis=0))


def text_and_user(train: Posts, queries: Posts) -> dict[str, Bools]:
    """Which queries have a text, and which a user who is in training."""
    return {"text": is_written(queries.text), "users": is_among(queries.user, train.user)}


def is_written(texts: Texts) -> Bools:
    return np.asarray(texts.astype(bool) & ~np.fromiter(map(str.isspace, texts), bool, len(texts)))
