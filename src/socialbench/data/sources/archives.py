"""Reading and writing tar and zip archives of a source's files."""

import errno
import io
import tarfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from fnmatch import fnmatchcase
from pathlib import Path, PureWindowsPath
from typing import IO

from socialbench.cache.digests import digest_bytes
from socialbench.cache.storage import DAMAGED_ZIP, atomic_write
from socialbench.data.dataset import Files
from socialbench.data.sources.spool import Spool

MAX_BYTES = 2**30


class ArchiveError(Exception):
    """The message completes "The archive ..."."""


def read_archive(archive: Path, patterns: tuple[str, ...]) -> Files:
    files = Spool()
    with _reading(), archive.open("rb") as file:
        unpack_tar(file, patterns, files)
    return files


def unpack_tar(archive: IO[bytes], patterns: tuple[str, ...], files: Spool, skip_folders: int = 0) -> None:
    unpacked = 0
    with _reading(), tarfile.open(fileobj=archive) as members:
        for member in members:
            # Windows paths know both separators, and drives.
            windows = PureWindowsPath(member.name)
            if windows.anchor or ".." in windows.parts:
                raise ArchiveError(f"has a path that leaves its folder: {member.name!r}")
            unpacked += member.size
            _check_size(unpacked)
            path = "/".join(windows.parts[skip_folders:])
            wanted = member.isfile() and any(fnmatchcase(path, pattern) for pattern in patterns)
            if wanted and (content := members.extractfile(member)):
                files.add(path, content)


def unpack_zip(archive: IO[bytes], paths: tuple[str, ...], files: Spool) -> None:
    with _reading(), zipfile.ZipFile(archive) as members:
        _check_size(sum(members.getinfo(path).file_size for path in paths))
        for path in paths:
            with members.open(path) as content:
                files.add(path, content)


def _check_size(unpacked: int) -> None:
    if unpacked > MAX_BYTES:
        raise ArchiveError(f"unpacks to more than {MAX_BYTES // 2**20} MB")


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except (tarfile.TarError, *DAMAGED_ZIP) as error:
        # A full disk is no fault of the archive's.
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise ArchiveError("is damaged or incomplete") from None


def write_archive(archive: Path, files: Files) -> None:
    with atomic_write(archive) as scratch, tarfile.open(scratch, "w:gz", compresslevel=1) as members:
        for path, content in files.items():
            member = tarfile.TarInfo(path)
            member.size = len(content)
            members.addfile(member, io.BytesIO(content))


def digest_files(files: Files) -> str:
    """What `sha256sum` gives for its own listing of the files, sorted by path."""
    listing = "".join(f"{digest_bytes(files[path])}  {path}\n" for path in sorted(files, key=str.encode))
    return digest_bytes(listing.encode())
