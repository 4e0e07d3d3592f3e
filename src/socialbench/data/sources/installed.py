"""A source's files from a package that the user has installed."""

import os
from pathlib import Path

from socialbench.data.dataset import Files, Package
from socialbench.data.sources.archives import digest_files
from socialbench.errors import InputError


def installed_files(name: str, package: Package) -> Files:
    folder = Path(os.environ.get(package.variable) or package.folder).expanduser()
    top, _, pattern = package.pattern.partition("/")
    paths = (path for path in (folder / top).rglob(pattern) if path.is_file() and not path.is_symlink())
    files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
    if digest_files(files) != package.digest:
        contents = "other files" if files else "none of it"
        raise InputError(
            f"{name} needs {package.address}, and {folder / top} has {contents}. "
            f"Install it; or unpack it anywhere, and set {package.variable} to the folder that holds {top}."
        )
    return files
