"""The tags of posts."""

import logging
from typing import Any

import numpy as np
import pandas as pd

from socialbench.core.arrays import Texts
from socialbench.data.corpus.options import ReadOptions
from socialbench.data.corpus.origin import Origin
from socialbench.text.hashtags import hashtags_of, merge_spellings

log = logging.getLogger(__name__)

_MERGED = "with a tag that others write in the other Chinese script, read in its commonest spelling"


def tags_in(texts: Any) -> Texts:
    """The hashtags of each text, as a tuple."""
    found = hashtags_of(texts)
    merged = merge_spellings(found)
    if merged is not found and (changed := np.count_nonzero(merged != found)):
        log.warning("%s posts %s.", f"{changed:,}", _MERGED)
    return merged


def complete_tags(posts: pd.DataFrame, origin: Origin, options: ReadOptions) -> pd.DataFrame:
    """Where a `tags` column is in use, its empty cells take the hashtags of their text."""
    if "tags" not in posts or not (is_filled := posts["tags"].to_numpy().astype(bool)).any():
        return posts
    tags = posts["tags"].to_numpy(copy=True)
    if "text" in posts:
        if not options.separator:
            _split_at_spaces(tags, posts["text"], origin)
        rows = np.flatnonzero(~is_filled)
        tags[rows] = hashtags_of(posts["text"].iloc[rows])
        origin.count("tags", "empty, and filled with the hashtags of the text", tags[rows].astype(bool).sum())
    merged = merge_spellings(tags)
    origin.count("tags", _MERGED, np.count_nonzero(merged != tags))
    return posts.assign(tags=merged)


def _split_at_spaces(tags: Texts, texts: "pd.Series[str]", origin: Origin) -> None:
    """Splits cells such as "tide kelp" in place, if most of their texts have #tide and #kelp."""
    if any(len(cell) > 1 for cell in tags):
        return
    spaced = {row: cell[0].split() for row, cell in enumerate(tags) if cell and " " in cell[0]}
    marked = zip(spaced.values(), hashtags_of(texts.iloc[list(spaced)]), strict=True)
    if sum(set(words) <= set(found) for words, found in marked) > len(spaced) / 2:
        for row, words in spaced.items():
            tags[row] = tuple(dict.fromkeys(words))
        origin.count("tags", "split at spaces, into the hashtags of their text", len(spaced))
