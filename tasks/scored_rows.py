"""What the evaluator needs to know about the test rows, besides their answers."""

import numpy as np
import pandas as pd

from socialbench.arrays import Ints, Texts
from socialbench.corpus import Corpus
from socialbench.corpus.labels import ATTRIBUTES, attribute_labels
from socialbench.evaluation.experiment import ScoredRows

from .numbering import Numbering

_ACTIVITY_BOUNDS = (1, 10, 100)
_ACTIVITY_NAMES = np.array(["0", "1 to 9", "10 to 99", "100 or more"], object)
_MOST_GROUPS = 50


def scored_rows(
    corpus: Corpus, users: Numbering, ids: dict[str, Texts], user: Ints, activity: Ints
) -> ScoredRows:
    """`user` is each test row's user or -1. `activity` has a user's number once for each of their posts."""
    rows = np.arange(len(user))
    unit = np.unique(np.where(user >= 0, user, len(users) + rows), return_inverse=True)[1]
    listed = corpus.column("users", "user_id")
    groups = {name: users.spread(listed, attribute_labels(corpus, name)) for name in ATTRIBUTES}
    counts = np.bincount(activity[activity >= 0], minlength=len(users))
    groups["activity"] = _ACTIVITY_NAMES[np.digitize(counts, _ACTIVITY_BOUNDS)]
    # The blank that is appended is the group of user -1.
    return ScoredRows(
        ids, unit, {name: _largest(np.append(labels, "")[user]) for name, labels in groups.items()}
    )


def _largest(labels: Texts) -> Texts:
    """A free-text column has a value for nearly every user, which a record must not list."""
    sizes = pd.Series(labels[labels != ""]).value_counts()
    if len(sizes) <= _MOST_GROUPS:
        return labels
    small = pd.Series(labels).isin(sizes.index[sizes <= sizes.iloc[_MOST_GROUPS]]).to_numpy()
    return np.where(small, "(other)", labels)
