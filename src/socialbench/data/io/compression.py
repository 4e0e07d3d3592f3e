"""Opening a file that its ending may say is gzipped."""

import gzip
import zlib
from io import BufferedReader
from pathlib import Path

from socialbench.data.corpus.limits import MAX_GZIP_BYTES, MAX_GZIP_RATIO, SMALL_GZIP_BYTES
from socialbench.errors import InputError

_CHUNK_BYTES = 2**20


def is_gzipped(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def unpacked_name(path: Path) -> Path:
    """posts.csv for posts.csv.gz, and for itself."""
    return Path(path.stem if is_gzipped(path) else path.name)


def ending(path: Path) -> str:
    """.csv for posts.CSV and posts.csv.gz."""
    return unpacked_name(path).suffix.lower()


def open_bytes(path: Path, limit: int | None = None, advice: str = "") -> BufferedReader | gzip.GzipFile:
    """Refuses a file of over `limit` bytes, unpacked, before any of it is kept in memory."""
    size = _unpacked_size(path, limit or MAX_GZIP_BYTES) if is_gzipped(path) else path.stat().st_size
    if limit and size > limit:
        raise InputError(f"{path} holds more than {limit / 2**30:g} GB, which is the limit. {advice}".strip())
    if is_gzipped(path) and size > MAX_GZIP_BYTES:
        raise InputError(
            f"{path} unpacks to more than {MAX_GZIP_BYTES / 2**30:g} GB, which is the limit. Unpack it first."
        )
    return gzip.GzipFile(path) if is_gzipped(path) else path.open("rb")


def _unpacked_size(path: Path, limit: int) -> int:
    """Counted until it passes `limit`. The size that gzip states may be false, and wraps at 4 GB."""
    size = 0
    try:
        with path.open("rb") as packed, gzip.GzipFile(fileobj=packed) as file:
            while size <= limit and (chunk := file.read(_CHUNK_BYTES)):
                size += len(chunk)
                if size > max(SMALL_GZIP_BYTES, MAX_GZIP_RATIO * packed.tell()):
                    raise InputError(
                        f"{path} unpacks to more than {MAX_GZIP_RATIO} times its size, which is the limit. "
                        "If you trust it, unpack it first."
                    )
    except EOFError:
        raise InputError(f"{path} is cut short: its gzip data has no end. Copy it again.") from None
    except (gzip.BadGzipFile, zlib.error) as error:
        raise InputError(
            f"{path} is damaged, or is not gzip ({error}). If it is already unpacked, take .gz off its name."
        ) from None
    return size
