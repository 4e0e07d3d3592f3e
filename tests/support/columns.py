"""Reading one column as an import would."""

from pathlib import Path

import pandas as pd

from socialbench import Corpus
from socialbench.data.corpus.options import ReadOptions
from socialbench.data.corpus.origin import Origin
from socialbench.data.corpus.schema import TABLES


def read_labels(column, written):
    """A column of `users`, which must come out alike in any order and when it is read again."""

    def read(cells):
        return ["" if cell != cell else cell for cell in read_cells("users", column, cells)]

    labels = read(written)
    assert read(written[::-1]) == labels[::-1]
    assert read(labels) == labels
    return labels


def read_cells(table, column, values, **options):
    required = {"user_id": range(len(values)), "follows_id": "x", "item_id": "x", "clicked": 1}
    frame = pd.DataFrame({name: required[name] for name in TABLES[table].required} | {column: values})
    tables = {table: (frame.set_axis(frame.index + 1), Origin(table))}
    return Corpus.from_files("cells", Path(), tables, ReadOptions(**options)).column(table, column).tolist()
