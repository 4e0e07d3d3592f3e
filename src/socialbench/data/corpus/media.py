"""The images and videos of a corpus."""

import os
from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from socialbench.cache.digests import digest_bytes
from socialbench.data.corpus.cells.paths import paths_in
from socialbench.data.corpus.origin import Origin

MediaSource = Path | Mapping[str, bytes]
"""A folder, or the files' contents by path."""


def read_media(source: MediaSource, path: str) -> bytes:
    """Raises `ValueError` with the cause if there is no such file, or if it lies outside the folder."""
    if not isinstance(source, Path):
        if path not in source:
            raise ValueError("is not among the corpus's media")
        return source[path]
    # Unlike `resolve`, this raises nothing on links that form a loop.
    file = Path(os.path.realpath(source / path))
    if not file.is_relative_to(source.resolve()):
        raise ValueError("leads out of the corpus folder")
    if not file.is_file():
        raise ValueError("is not a file in the corpus folder")
    return file.read_bytes()


def digest_media(
    posts: pd.DataFrame, source: MediaSource, origin: Origin
) -> tuple[pd.DataFrame, dict[str, str]]:
    """The posts whose files can be read, and the digest of each of those files by its path."""
    digests: dict[str, str] = {}
    bad = []
    for name in posts.columns.intersection(["image", "video"]):
        for number, cell in posts[name][posts[name] != ""].items():
            found = {}
            try:
                for path in paths_in(cell):
                    found[path] = digests.get(path) or digest_bytes(read_media(source, path))
            except (ValueError, OSError) as cause:
                origin.reject(f"{name} {{}} {getattr(cause, 'strerror', cause)}", {number: path})
                bad.append(number)
            else:
                digests |= found
    return (posts.drop(bad) if bad else posts), digests
