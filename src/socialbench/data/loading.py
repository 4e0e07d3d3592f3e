"""From what a user gave as the dataset to its corpus."""

import logging
import os
from collections.abc import Callable, Mapping
from functools import cache, cached_property
from os import PathLike, fspath
from pathlib import Path
from typing import Any, TypeAlias

from socialbench import registry
from socialbench.cache.code_digests import digest_code
from socialbench.cache.digests import digest_json
from socialbench.cache.storage import building, cache_folder
from socialbench.core.progress import bar
from socialbench.core.settings import Options
from socialbench.data.corpus import Corpus
from socialbench.data.dataset import Dataset, Source
from socialbench.data.io.folder import read_corpus
from socialbench.data.store import load_corpus, save_corpus, stored_digest
from socialbench.errors import InputError, RunError
from socialbench.registry.extras import require_extra

log = logging.getLogger(__name__)

DatasetLike: TypeAlias = str | PathLike[str] | Corpus
"""A catalogue name, a folder of tables, or a corpus. Write a folder that has a dataset's name as ./name."""


class LoadedDataset:
    """Its tables are read on first use. A catalogued dataset's stored run is found by the digest alone."""

    def __init__(
        self,
        read: Callable[[], Corpus],
        name: str = "",
        simulated: bool | None = None,
        reader_digest: str = "",
        protocols: Mapping[str, Options] = {},
        stored_digest: Callable[[], str | None] = lambda: None,
    ) -> None:
        self.read, self._name, self._simulated, self._digest = cache(read), name, simulated, stored_digest
        self.reader_digest, self.protocols = reader_digest or digest_code(read_corpus.__module__), protocols

    @property
    def corpus(self) -> Corpus:
        return self.read()

    @property
    def name(self) -> str:
        return self._name or self.corpus.name

    @property
    def simulated(self) -> bool:
        return self.corpus.simulated if self._simulated is None else self._simulated

    @cached_property
    def digest(self) -> str:
        return self._digest() or self.corpus.digest

    @property
    def facts(self) -> dict[str, Any]:
        """What another machine needs besides the tables."""
        shared = {"name": self.name, "reader_digest": self.reader_digest, "protocols": dict(self.protocols)}
        return shared | {"simulated": self.simulated}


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
        return LoadedDataset(lambda: dataset)
    return LoadedDataset(lambda: read_corpus(dataset, encoding or "utf-8"))


def is_catalogued(dataset: str | PathLike[str]) -> bool:
    """False for a folder. A word that is neither is refused with the nearest name."""
    if not isinstance(dataset, str):
        return False
    is_path = Path(dataset).name != dataset or (dataset != "" and Path(dataset).exists())
    if is_path and all(entry.name != dataset for entry in registry.datasets()):
        return False
    registry.find_dataset(dataset)
    return True


def received_dataset(
    path: Path, name: str, simulated: bool, reader_digest: str, protocols: Mapping[str, Options]
) -> LoadedDataset:
    """A dataset that a suite has sent to this machine. If it is damaged, it is removed, to be sent again."""
    corpus = load_corpus(name, path)
    if corpus is None:
        path.unlink(missing_ok=True)
        raise RunError(f"{path} is damaged.")
    corpus.simulated = simulated
    return LoadedDataset(lambda: corpus, name, simulated, reader_digest, protocols)


def needs_download(name: str) -> bool:
    dataset = registry.load_dataset(registry.find_dataset(name))
    if not isinstance(dataset.source, Source) or os.environ.get("SOCIALBENCH_MIRROR"):
        return False
    return not (_converted_path(name, dataset).exists() or dataset.source.cache_path(name).exists())


def _converted_path(name: str, dataset: Dataset) -> Path:
    code = digest_json([digest_code(dataset.convert.__module__), digest_code(save_corpus.__module__)])
    return cache_folder() / "datasets" / f"{name}-{code[:16]}.zip"


def _load_catalogued(name: str) -> LoadedDataset:
    dataset = registry.load_dataset(registry.find_dataset(name))
    path = _converted_path(name, dataset)

    def read() -> Corpus:
        corpus = load_corpus(name, path)
        if corpus is None:
            with building(path):
                corpus = load_corpus(name, path) or _convert(name, dataset, path)
        corpus.simulated = dataset.simulated
        return corpus

    reader = digest_code(dataset.convert.__module__)
    return LoadedDataset(
        read, name, dataset.simulated, reader, dataset.protocols, lambda: stored_digest(path)
    )


def _convert(name: str, dataset: Dataset, path: Path) -> Corpus:
    # Imported here because requests is slow to load, and most runs find their dataset in the cache.
    from socialbench.data.sources.download import source_files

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
