"""TagRec's bookmarks (Kowald et al.): `"user";"item";"seconds";"tag,tag";""`, whole or in parts."""

import csv
import logging
import math
from pathlib import Path

from socialbench.data.corpus.cells.ids import read_id
from socialbench.data.corpus.cells.times import time_reader
from socialbench.data.corpus.cells.values import Column, value_of
from socialbench.data.corpus.options import ReadOptions
from socialbench.data.corpus.origin import Origin
from socialbench.data.importers.splits import assign_splits, by_part, find_files
from socialbench.data.importers.writer import CorpusWriter
from socialbench.data.io.lines import numbered_lines
from socialbench.errors import InputError

log = logging.getLogger(__name__)

_FORM = '"user";"item";"seconds";"tag,tag"'
_ADVICE = "Give one file, or a folder with one pair, named like sample_train.txt and sample_test.txt."


def read_tagrec(source: Path, options: ReadOptions, writer: CorpusWriter) -> None:
    encoding = options.encoding
    parts = {"": source} if source.is_file() else by_part(_files(source), source, _ADVICE)
    read_time, count = time_reader(Column((), ())), 0
    for part, split in assign_splits(parts).items():
        log.info("Reading %s%s.", parts[part], f", as {split}" if split else "")
        origin, before = Origin(str(parts[part]), "line"), count
        for number, line in numbered_lines(parts[part], encoding):
            if not line.strip('; "'):
                continue
            try:
                user, item, written, tags, *_ = map(
                    str.strip, next(csv.reader([line], delimiter=";", strict=True))
                )
            except (csv.Error, ValueError):
                raise origin.error(number, f"not written as {_FORM}") from None
            if not user or not (item or tags):
                raise origin.error(number, f"not written as {_FORM}")
            try:
                user, item, seconds = map(value_of, (read_id(user), read_id(item), read_time(written)))
            except ValueError as cause:
                raise origin.error(number, f"{line[:60]!r} has a field that {cause}") from None
            row = str(count), user, None if math.isnan(seconds) else seconds, item, tags.split(","), split
            writer.append("posts", ("post_id", "user_id", "time", "item_id", "tags", "split"), [row])
            count += 1
        if count == before:
            raise InputError(f"{parts[part]} is empty.")


def _files(source: Path) -> list[Path]:
    """TagRec writes the parts beside the whole file, which repeats them."""
    files = [
        path for path in find_files(source, "*.txt") if not path.name.lower().startswith(("readme", "licen"))
    ]
    if not files:
        raise InputError(f"{source} has no .txt file. {_ADVICE}")
    return [path for path in files if path.with_stem(f"{path.stem}_train") not in files]
