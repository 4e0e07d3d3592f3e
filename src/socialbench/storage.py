"""The cache folder, and writes that happen whole or not at all."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_cache_path

DEFAULT_RESULTS = Path("results/local")


def cache_folder() -> Path:
    chosen = os.environ.get("SOCIALBENCH_CACHE")
    return Path(chosen).expanduser() if chosen else user_cache_path("socialbench")


@contextmanager
def atomic_write(path: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` only if the block ends without an error."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def building(entry: Path) -> Iterator[None]:
    """Hold a cache entry, so that other processes wait for it instead of building it too."""
    # Imported here because it loads asyncio, which would slow every command down.
    from filelock import FileLock

    entry.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(entry.with_name(f"{entry.name}.lock")):
        yield
