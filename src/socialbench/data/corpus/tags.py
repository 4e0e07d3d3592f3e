"""The tags of posts."""

import logging

import numpy as np
import pandas as pd

from socialbench.core.arrays import Texts
from socialbench.data.corpus.origin import Origin
from socialbench.text.hashtags import find_hashtags, merge_spellings

log = logging.getLogger(__name__)

_MERGED = "with a tag that others write in the other Chinese script, read in its commonest spelling"


def tags_in(texts: Texts) -> Texts:
    """The hashtags of each text, as a tuple."""
    found = np.fromiter(map(find_hashtags, texts), object, len(texts))
    merged = merge_spellings(found)
    if changed := np.count_nonzero(merged != found):
        log.warning("%s posts %s.", f"{changed:,}", _MERGED)
    return merged


def complete_tags(posts: pd.DataFrame, origin: Origin) -> pd.DataFrame:
    """Where a `tags` column is in use, its empty cells take the hashtags of their text."""
    if "tags" not in posts or not (is_filled := posts["tags"].to_numpy().astype(bool)).any():
        return posts
    tags = posts["tags"].to_numpy(copy=True)
    if "text" in posts:
        rows = np.flatnonzero(~is_filled & posts["text"].str.contains("[#＃]").to_numpy())
        tags[rows] = np.fromiter(map(find_hashtags, posts["text"].iloc[rows]), object, len(rows))
        origin.count("tags", "empty, and filled with the hashtags of the text", tags[rows].astype(bool).sum())
    merged = merge_spellings(tags)
    origin.count("tags", _MERGED, np.count_nonzero(merged != tags))
    return posts.assign(tags=merged)
