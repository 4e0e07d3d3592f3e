"""The table `history`, without the rows that may repeat a click of the log, and so give it away."""

from dataclasses import replace

import numpy as np
import pandas as pd

from socialbench.arrays import Bools, Floats, divide
from socialbench.corpus import Corpus
from socialbench.errors import DoesNotFitError, InputError
from socialbench.problems.impressions import Clicks, Impressions

from .numbering import Numbering

_DAY = 86_400
# Midnight is a whole quarter of an hour in every time zone, and two zones are up to 26 hours apart.
_QUARTER_HOUR, _ZONES_APART = 900, 26 * 3600
_COARSEST_DATE = 366 * _DAY
_MOST_REPEATED = 0.8


def earlier_clicks(corpus: Corpus, users: Numbering, items: Numbering) -> Clicks:
    time = corpus.column("history", "time")
    if corpus.has("history", "time") and not corpus.has("impressions", "time"):
        raise DoesNotFitError(
            "history has times and impressions have none, so neither is known to come first."
        )
    clicks = Clicks(
        users(corpus.column("history", "user_id")), items(corpus.column("history", "item_id")), time
    )
    return replace(clicks, moment=np.where(np.isnan(time), -np.inf, time))


def may_repeat(earlier: Clicks, log: Impressions, items: int) -> Bools:
    """The clicks on an item that the log shows to the same user, unless they are surely older than that.

    It does not ask whether the item was clicked there: what stayed in the history would then tell.
    """
    first = pd.Series(log.time).groupby(log.user * items + log.item).min()
    pairs = earlier.user * items + earlier.item
    shown, latest = first.reindex(pairs).to_numpy(), _latest(earlier.moment)
    is_older = (latest + _ZONES_APART <= shown) | (latest < log.time.min())
    return np.asarray(np.isin(pairs, first.index) & ~is_older)


def refuse_answers_in_history(earlier: Clicks, test: Impressions, items: int) -> None:
    """For times that can't be true. People do click an item again, but not only where it is the answer."""
    first = pd.Series(earlier.moment).groupby(earlier.user * items + earlier.item).min()
    known = first.reindex(test.user * items + test.item).to_numpy() < test.moment
    clicked, passed_over = (divide(known[rows].sum(), rows.sum()) for rows in (test.clicked, ~test.clicked))
    if clicked - passed_over > _MOST_REPEATED:
        raise InputError(
            f"history already holds {clicked:.0%} of the held-out clicks, which gives their answers "
            "away. Keep in it only clicks that are not in impressions, or give each its own time."
        )


def _latest(time: Floats) -> Floats:
    """When each click was made at the latest. A date stands for its whole day, or week, or month."""
    time = np.where(np.isinf(time), np.inf, time)
    known = np.isfinite(time)
    is_date = known & (np.where(known, time, 0) % _QUARTER_HOUR == 0)
    steps = np.diff(np.unique(time[known]))
    # Months differ in length.
    step = min(steps.min() * 31 / 28, _COARSEST_DATE) if len(steps) and is_date[known].all() else 0
    return np.asarray(time + is_date * (step if step >= 7 * _DAY else _DAY))
