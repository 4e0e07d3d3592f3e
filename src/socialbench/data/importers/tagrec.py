"""TagRec's bookmarks (Kowald et al.): `"user";"item";"seconds";"tag,tag";""`, whole or in parts."""

import csv
import logging
from pathlib import Path

import pandas as pd

from socialbench.data.corpus import Corpus
from socialbench.data.corpus.options import ReadOptions
from socialbench.data.corpus.origin import Origin, join_tables
from socialbench.data.importers.splits import assign_splits, by_part, find_files
from socialbench.data.importers.writer import CorpusWriter
from socialbench.data.io.lines import numbered_lines
from socialbench.errors import InputError

log = logging.getLogger(__name__)

_FORM = '"user";"item";"seconds";"tag,tag"'
_ADVICE = "Give one file, or a folder with one pair, named like sample_train.txt and sample_test.txt."


def read_tagrec(source: Path, options: ReadOptions, writer: CorpusWriter) -> None:
    parts = {"": source} if source.is_file() else by_part(_files(source), source, _ADVICE)
    tables = []
    for part, split in assign_splits(parts).items():
        log.info("Reading %s%s.", parts[part], f", as {split}" if split else "")
        frame, origin = _bookmarks(parts[part], options.encoding)
        tables.append((frame.assign(split=split), origin))
    posts, origin = join_tables(str(source), tables)
    posts["post_id"] = pd.RangeIndex(len(posts)).astype("str")
    writer.write_corpus(Corpus.from_files(source.name, source.parent, {"posts": (posts, origin)}, options))


def _bookmarks(path: Path, encoding: str) -> tuple[pd.DataFrame, Origin]:
    origin, rows = Origin(str(path), "line"), {}
    for number, line in numbered_lines(path, encoding):
        if not line.strip('; "'):
            continue
        try:
            user, item, time, tags, *_ = map(str.strip, next(csv.reader([line], delimiter=";", strict=True)))
        except (csv.Error, ValueError):
            user = ""
        if user and (item or tags):
            rows[number] = user, item, time, tuple(tags.split(","))
        else:
            origin.reject(f"not written as {_FORM}", {number: line})
    if not rows and not origin.faults:
        raise InputError(f"{path} is empty.")
    return pd.DataFrame(list(rows.values()), list(rows), ["user_id", "item_id", "time", "tags"]), origin


def _files(source: Path) -> list[Path]:
    """TagRec writes the parts beside the whole file, which repeats them."""
    files = [
        path for path in find_files(source, "*.txt") if not path.name.lower().startswith(("readme", "licen"))
    ]
    if not files:
        raise InputError(f"{source} has no .txt file. {_ADVICE}")
    return [path for path in files if path.with_stem(f"{path.stem}_train") not in files]
