"""What the evaluator needs to know about the test rows, besides their answers."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from socialbench.core.arrays import Ints, Texts
from socialbench.data.corpus import Corpus
from socialbench.data.corpus.labels import ATTRIBUTES, attribute_labels
from socialbench.evaluation.experiment import ScoredRows
from socialbench.problems.splits import first_copies

from .numbering import Numbering

_ACTIVITY_BOUNDS = (1, 10, 100)
_ACTIVITY_NAMES = np.array(["0", "1 to 9", "10 to 99", "100 or more"], object)
_MOST_GROUPS = 50


def scored_rows(
    corpus: Corpus,
    users: Numbering,
    ids: dict[str, Texts],
    user: Ints,
    copies: Ints,
    activity: Ints,
    classes: Mapping[str, Texts] = {},
) -> ScoredRows:
    """`user` is each test row's user or -1. `activity` has a user's number once for each of their posts.

    `classes` has the labels of any attribute that the task groups in its own way, by row of `users`.
    """
    owner = np.where(user >= 0, user, len(users) + np.arange(len(user)))
    # Copies are one piece of evidence, so they are resampled together, with the first one's user.
    block = np.unique(owner[first_copies(copies)], return_inverse=True)[1]
    _, first, unit = np.unique(owner * len(user) + block, return_index=True, return_inverse=True)
    listed = corpus.column("users", "user_id")
    attributes = {name: attribute_labels(corpus, name) for name in ATTRIBUTES} | dict(classes)
    groups = {name: users.spread(listed, labels) for name, labels in attributes.items()}
    counts = np.bincount(activity[activity >= 0], minlength=len(users))
    groups["activity"] = _ACTIVITY_NAMES[np.digitize(counts, _ACTIVITY_BOUNDS)]
    # The blank that is appended is the group of user -1.
    of_rows = {name: _largest(np.append(labels, "")[user]) for name, labels in groups.items()}
    return ScoredRows(ids, unit, block[first], of_rows)


def _largest(labels: Texts) -> Texts:
    """A free-text column has a value for nearly every user, which a record must not list."""
    sizes = pd.Series(labels[labels != ""]).value_counts()
    if len(sizes) <= _MOST_GROUPS:
        return labels
    small = pd.Series(labels).isin(sizes.index[sizes <= sizes.iloc[_MOST_GROUPS]]).to_numpy()
    return np.where(small, "(other)", labels)
