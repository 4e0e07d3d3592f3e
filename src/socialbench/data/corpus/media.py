"""The images and videos of a corpus."""

import os
from collections.abc import Mapping
from pathlib import Path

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
