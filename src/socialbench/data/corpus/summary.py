"""Counting what a corpus holds."""

import logging
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain

from socialbench.data.corpus.cells.paths import paths_in
from socialbench.data.corpus.labels import (
    ATTRIBUTES,
    attribute_labels,
    rare_classes,
    unused_ages,
    uses_birth_years,
)
from socialbench.data.corpus.tables import Corpus

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class CorpusSummary:
    rows: dict[str, int]
    """The number of rows of each table."""
    filled: dict[str, dict[str, int]]
    """Cells that are not blank, by table and column."""
    classes: dict[str, dict[str, int]]
    """Rows of each class, for each label and split."""
    tagged_posts: int
    tags: int
    images: int
    """Distinct image files, of which a post may have several."""


def summarise(corpus: Corpus) -> CorpusSummary:
    tables = corpus.tables
    labels = {attribute: attribute_labels(corpus, attribute) for attribute in ATTRIBUTES}
    if note := unused_ages(corpus, uses_birth_years(corpus)):
        log.warning("%s", note)
    for attribute in ATTRIBUTES:
        if fault := rare_classes(labels[attribute]):
            log.warning("The task %s will refuse this column as it is: %s.", attribute, fault)
    labels["category"] = corpus.column("posts", "category")
    labels |= {
        f"{table} split": corpus.column(table, "split") for table in tables if "split" in tables[table]
    }
    tags = corpus.post_tags()
    return CorpusSummary(
        rows={table: len(frame) for table, frame in tables.items()},
        filled={
            table: {name: int(corpus.filled(table, name).sum()) for name in frame.columns}
            for table, frame in tables.items()
        },
        classes={name: counts for name, values in labels.items() if (counts := _count(values))},
        tagged_posts=int(tags.astype(bool).sum()),
        tags=len(set(chain.from_iterable(tags))),
        images=len({path for cell in corpus.column("posts", "image") for path in paths_in(cell)}),
    )


def _count(values: Iterable[str]) -> dict[str, int]:
    return dict(Counter(filter(None, values)).most_common())
