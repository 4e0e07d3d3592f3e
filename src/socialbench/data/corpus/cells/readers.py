"""The reader of each kind of column."""

from collections.abc import Callable
from functools import partial

from socialbench.data.corpus.cells import ages, classes, genders, ids, lists, numbers, paths, regions, times
from socialbench.data.corpus.cells.values import Column, Reader
from socialbench.data.corpus.schema import ColumnKind

# These read each cell by itself.
_CELL_READERS: dict[ColumnKind, Reader] = {
    "id": ids.read_id,
    "user": ids.read_user,
    "path": paths.read_path,
    "paths": paths.read_paths,
    "split": classes.read_split,
    "flag": numbers.read_flag,
    "count": numbers.read_count,
    "number": numbers.read_number,
    "weight": numbers.read_weight,
    "latitude": partial(numbers.read_degrees, limit=90),
    "longitude": partial(numbers.read_degrees, limit=180),
}
# For these, the other cells of the column or an option can settle what a cell means.
_COLUMN_READERS: dict[ColumnKind, Callable[[Column], Reader]] = {
    "gender": genders.gender_reader,
    "age": ages.age_reader,
    "birth year": ages.birth_year_reader,
    "region": regions.region_reader,
    "category": classes.category_reader,
    "time": times.time_reader,
    "ids": lists.ids_reader,
    "tags": lists.tags_reader,
}


def reader_of(kind: ColumnKind, column: Column) -> Reader:
    return _CELL_READERS.get(kind) or _COLUMN_READERS[kind](column)
