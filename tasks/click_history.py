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
_QUARTER_HOUR, _HALF_HOUR, _ZONES_APART = 900, 1800, 26 * 3600
_CLICK_DELAY = 120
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
    time = np.where(np.isinf(earlier.moment), np.nan, earlier.moment)
    span = _spans(time)
    clicks = pd.DataFrame({"pair": earlier.user * items + earlier.item, "row": np.arange(len(time))})
    both = clicks.merge(pd.DataFrame({"pair": log.user * items + log.item, "shown": log.time}))
    row = both["row"].to_numpy()
    lead = both["shown"].to_numpy() - time[row]
    is_date = span[row] >= _DAY
    # The same click on a clock of another zone seems to come whole half hours earlier.
    is_shifted = (
        (lead > _CLICK_DELAY)
        & (lead < _ZONES_APART)
        & ((span[row] - lead) % _HALF_HOUR < _CLICK_DELAY + span[row])
    )
    is_older = np.where(
        is_date,
        (lead >= span[row] + _ZONES_APART) | ((time + span)[row] < log.time.min()),
        (lead > 0) & (lead >= span[row]) & ~is_shifted,
    )
    return np.isin(np.arange(len(time)), row[~is_older])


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


def _spans(time: Floats) -> Floats:
    """How long each time stands for: nothing, a second or minute, or for a date its day, week or month."""
    known = time[~np.isnan(time)]
    unit = max(size for size in (0, 1, 60, _QUARTER_HOUR) if not size or not (known % size).any())
    if unit < _QUARTER_HOUR:
        return np.where(time % _DAY == 0, float(_DAY), unit)
    # Months differ in length.
    step = min(np.diff(np.unique(known)).min(initial=np.inf) * 31 / 28, _COARSEST_DATE)
    return np.full(len(time), step if len(np.unique(known)) > 1 and step >= 7 * _DAY else _DAY, float)
