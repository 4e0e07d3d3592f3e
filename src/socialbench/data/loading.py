"""From what a user gave as the dataset to its corpus."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, field
from os import PathLike, fspath
from pathlib import Path
from typing import TypeAlias

from socialbench import registry
from socialbench.corpus import Corpus, read_corpus
from socialbench.data.dataset import Dataset
from socialbench.data.store import load_corpus, save_corpus
from socialbench.digests import digest_code, digest_json
from socialbench.errors import InputError
from socialbench.extras import require_extra
from socialbench.progress import bar
from socialbench.storage import building, cache_folder

log = logging.getLogger(__name__)

DatasetLike: TypeAlias = str | PathLike[str] | Corpus
"""A catalogue name, a folder of tables, or a corpus. Write a folder that has a dataset's name as ./name."""


@dataclass(frozen=True, eq=False)
class LoadedDataset:
    corpus: Corpus
    reader_digest: str
    protocols: Mapping[str, Mapping[str, object]] = field(default_factory=dict)


def load(dataset: DatasetLike, encoding: str | None = None) -> Corpus:
    """A dataset's corpus, fetched if need be. `encoding` is that of a folder's files, UTF-8 by default."""
    return load_dataset(dataset, encoding).corpus


def load_dataset(dataset: DatasetLike, encoding: str | None = None) -> LoadedDataset:
    if not isinstance(dataset, str | PathLike | Corpus):
        raise InputError("a dataset is a name, a folder or a Corpus, as in Corpus(users=frame, posts=frame).")
    if isinstance(dataset, Corpus) or is_catalogued(dataset):
        if encoding is not None:
            raise InputError("an encoding applies only to a folder of files.")
        if not isinstance(dataset, Corpus):
            return _load_catalogued(fspath(dataset))
        return LoadedDataset(dataset, digest_code(read_corpus.__module__))
    return LoadedDataset(read_corpus(dataset, encoding or "utf-8"), digest_code(read_corpus.__module__))


def is_catalogued(dataset: str | PathLike[str]) -> bool:
    """False for a folder. A word that is neither is refused with the nearest name."""
    if not isinstance(dataset, str):
        return False
    is_path = Path(dataset).name != dataset or (dataset != "" and Path(dataset).exists())
    if is_path and all(entry.name != dataset for entry in registry.datasets()):
        return False
    registry.find_dataset(dataset)
    return True


def _load_catalogued(name: str) -> LoadedDataset:
    dataset = registry.load_dataset(registry.find_dataset(name))
    reader = digest_code(dataset.convert.__module__)
    path = (
        cache_folder()
        / "datasets"
        / f"{name}-{digest_json([reader, digest_code(save_corpus.__module__)])[:16]}.zip"
    )
    corpus = load_corpus(name, path)
    if corpus is None:
        with building(path):
            corpus = load_corpus(name, path) or _convert(name, dataset, path)
    corpus.simulated = dataset.simulated
    return LoadedDataset(corpus, reader, dataset.protocols)


def _convert(name: str, dataset: Dataset, path: Path) -> Corpus:
    # Imported here because requests is slow to load, and most runs find their dataset in the cache.
    from socialbench.data.download import source_files

    if dataset.extra:
        require_extra(dataset.extra, name)
    files = source_files(name, dataset.source) if dataset.source else {}
    if dataset.source:
        log.warning("%s: %s\nTerms: %s", name, dataset.card.credit, dataset.card.terms)
    with bar(f"Converting {name}"):
        corpus = dataset.convert(files)
        corpus.name = name
        save_corpus(corpus, path)
    return corpus
