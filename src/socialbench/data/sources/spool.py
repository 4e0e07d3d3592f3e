"""A source's files on disk, since a repository may hold far more than its dataset uses."""

import os
import shutil
import weakref
from collections.abc import Iterator, Mapping
from tempfile import TemporaryFile
from typing import IO

from socialbench.cache.storage import cache_folder


class Spool(Mapping[str, bytes]):
    """Files by path, stored end to end in one temporary file, so no archive member's path is created."""

    def __init__(self) -> None:
        self._file = scratch_file()
        weakref.finalize(self, self._file.close)
        self._spans: dict[str, tuple[int, int]] = {}

    def add(self, path: str, content: IO[bytes]) -> None:
        start = self._file.seek(0, os.SEEK_END)
        shutil.copyfileobj(content, self._file)
        self._spans[path] = start, self._file.tell() - start

    def __getitem__(self, path: str) -> bytes:
        start, size = self._spans[path]
        self._file.seek(start)
        return self._file.read(size)

    def __contains__(self, path: object) -> bool:
        return path in self._spans

    def __iter__(self) -> Iterator[str]:
        return iter(self._spans)

    def __len__(self) -> int:
        return len(self._spans)


def scratch_file() -> IO[bytes]:
    """A temporary file in the cache, since the system's temporary folder is often held in memory."""
    cache_folder().mkdir(parents=True, exist_ok=True)
    return TemporaryFile(dir=cache_folder())
