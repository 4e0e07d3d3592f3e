"""A user's own method: in a .py file, or in an installed package."""

import ast
import inspect
import logging
import sys
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from importlib import invalidate_caches, metadata
from importlib.abc import MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import find_spec
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from socialbench.cache.code_digests import digest_imports
from socialbench.cache.digests import digest_bytes, digest_file, digest_json
from socialbench.core.method import Method
from socialbench.errors import (
    BenchError,
    InputError,
    MissingExtraError,
    OtherFamilyError,
    RunError,
    unknown_name,
)

log = logging.getLogger(__name__)
# It reads every installed package's list of files.
_distributions = cache(metadata.packages_distributions)


class ImportFailedError(InputError):
    """The user's code raised while it was imported."""


class _Helpers(MetaPathFinder):
    """Imports the modules beside one file. Another file may have its own, of the same names."""

    def __init__(self, folder: Path, names: set[str]) -> None:
        self.folder, self.names = folder, names

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if name.partition(".")[0] not in self.names:
            return None
        spec = PathFinder.find_spec(name, path or [str(self.folder)])
        if spec and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _SourceOnly(name, spec.loader.path)
        # A mere folder must not hide an installed library.
        return spec if path or (spec and spec.loader) else PathFinder.find_spec(name) or spec

    def activate(self) -> None:
        """Has the modules imported anew, so that an edit to one counts."""
        if self not in sys.meta_path:
            others = [finder for finder in sys.meta_path if isinstance(finder, _Helpers)]
            names = self.names.union(*(finder.names for finder in others))
            for name in [name for name in sys.modules if name.partition(".")[0] in names]:
                if "-packages" not in str(getattr(sys.modules[name], "__file__", "")):
                    del sys.modules[name]
            sys.meta_path[:] = [self, *(finder for finder in sys.meta_path if finder not in others)]
            invalidate_caches()


class _SourceOnly(SourceFileLoader):
    """Ignores bytecode on disk, which would hide an edit made within the same second."""

    def get_code(self, fullname: str) -> CodeType:
        return self.source_to_code(self.get_data(self.path), self.path)


class UserCode:
    """A file with the modules beside it that it imports, or a whole package."""

    def __init__(self, start: Path, is_file: bool) -> None:
        self.folder, self.file = start.parent, start if is_file else None
        self.sources: dict[Path, bytes] = {}
        self.imports: set[str] = set()
        self._trees: list[ast.Module] = []
        self._add(start)
        self._helpers = _Helpers(self.folder, self._names_beside(start)) if is_file else None

    def _add(self, place: Path) -> None:
        for path in sorted(place.rglob("*.py")) if place.is_dir() else [place]:
            if path not in self.sources:
                self.sources[path] = path.read_bytes()
                try:
                    self._trees.append(tree := ast.parse(self.sources[path], path))
                except (SyntaxError, ValueError):
                    # Importing it will say what is wrong, if it is ever imported.
                    continue
                for name in _top_names(tree) - self.imports:
                    self.imports.add(name)
                    for beside in self._beside(name):
                        self._add(beside)

    def _beside(self, name: str) -> list[Path]:
        places = self.folder / f"{name}.py", self.folder / name
        # A library counts by its version.
        is_library = self.folder.name in ("site-packages", "dist-packages") or name == "socialbench"
        return [] if is_library else [place for place in places if place.exists()]

    def _names_beside(self, start: Path) -> set[str]:
        """The file itself is left out, so that lda.py can import the library lda."""
        tops = {path.relative_to(self.folder).parts[0] for path in self.sources if path != start}
        return {name.removesuffix(".py") for name in tops} - sys.stdlib_module_names

    def is_reusable(self, name: str, method: Any) -> bool:
        """Whether `digest` covers all that a method or task depends on."""
        if method.reads is not None and (loose := self._loose_imports()):
            log.info("%s imports %s from elsewhere, so its runs are not reused.", name, ", ".join(loose))
            return False
        return method.reads is not None

    def _loose_imports(self) -> list[str]:
        """What it imports that is neither its own nor a library, and so is in no digest."""
        loose = []
        for name in sorted(self.imports - sys.stdlib_module_names - {"socialbench", "__main__"}):
            with suppress(ImportError, ValueError):
                spec = find_spec(name)
                place = spec and (spec.origin or next(iter(spec.submodule_search_locations or ()), None))
                if (
                    place
                    and "-packages" not in place
                    and not any(path.is_relative_to(place) for path in self.sources)
                ):
                    loose.append(name)
        return loose

    def files_read(self, method: Any) -> list[Path]:
        folder = Path(inspect.getfile(method)).parent
        if isinstance(method.reads, str):
            raise InputError(f"{method.__name__}.reads is a tuple, as in ({method.reads!r},).")
        files = []
        for pattern in method.reads or ():
            whole = folder / pattern
            found = sorted(Path(whole.anchor).glob(str(whole.relative_to(whole.anchor))))
            if not found:
                raise InputError(f"{method.__name__} reads {pattern}, which is not in {folder}.")
            files += [file for path in found for file in sorted(path.rglob("*")) or [path] if file.is_file()]
        return files

    def digest(self, method: Any) -> str:
        """Covers the code, the files that it says it reads, and the versions of its libraries."""
        code = {str(path.relative_to(self.folder)): digest_bytes(text) for path, text in self.sources.items()}
        installed = _distributions() if method.reads is not None else {}
        versions = {dist: metadata.version(dist) for name in self.imports for dist in installed.get(name, ())}
        read = [digest_file(path) for path in self.files_read(method)]
        return digest_json([method.__name__, code, versions, read, [*map(digest_imports, self._trees)]])

    @contextmanager
    def user_errors(self, kind: type[BenchError] = RunError) -> Iterator[None]:
        """Turns an exception in this code into a message with the user's lines that led to it."""
        if self._helpers:
            self._helpers.activate()
        try:
            yield
        except BenchError:
            raise
        except (Exception, SystemExit) as error:
            frames = traceback.extract_tb(error.__traceback__)
            places = [(at.filename, at.lineno) for at in frames if Path(at.filename) in self.sources]
            if isinstance(error, SyntaxError) and error.filename:
                places.append((error.filename, error.lineno))
            if not places and kind is RunError:
                raise
            where = "".join(f"{file}, line {line}: " for file, line in places[-3:])
            cause = error.msg if isinstance(error, SyntaxError) else error
            raise kind(f"{where}{type(error).__name__}: {cause}") from error


def load_file(given: str, base: type) -> tuple[str, type[Method[Any, Any]], UserCode]:
    """The method of FILE.py or FILE.py:CLASS, with its name."""
    file, _, chosen = given.rpartition(":") if not given.endswith(".py") else (given, "", "")
    path = Path(file).resolve()
    if not path.is_file():
        raise InputError(f"{file} is not a file.")
    code = UserCode(path, is_file=True)
    try:
        with code.user_errors(InputError):
            module = _execute(path, code)
    except MissingExtraError:
        raise
    except BenchError as error:
        raise ImportFailedError(str(error)) from error
    classes: dict[str, Any] = {
        name: cls
        for name, cls in vars(module).items()
        if isinstance(cls, type) and issubclass(cls, base) and cls.__module__ == module.__name__
    }
    if not classes:
        raise OtherFamilyError(f"{file} defines no subclass of socialbench.{base.__name__}.")
    if chosen and chosen not in classes:
        raise unknown_name(f"class of {file}", chosen, classes)
    whole = [chosen] if chosen else [name for name, cls in classes.items() if not inspect.isabstract(cls)]
    if len(whole) > 1:
        raise InputError(f"{file} has the methods {', '.join(whole)}. Name one, as in {file}:{whole[0]}")
    return method_name(file) + (chosen and f":{chosen}"), classes[(whole or list(classes))[-1]], code


def method_name(file: str) -> str:
    """Its path from the current folder, so that a/model.py is not b/model.py. Outside that, its end."""
    path, here = Path(file).resolve(), Path.cwd()
    return (
        path.relative_to(here) if path.is_relative_to(here) else Path(path.parent.name, path.name)
    ).as_posix()


def load_entry_point(point: metadata.EntryPoint) -> tuple[Any, UserCode]:
    try:
        method = point.load()
    except (Exception, SystemExit) as error:
        raise ImportFailedError(f"{point.name} can't be loaded from {point.value}: {error!r}") from error
    return method, package_code(point.module)


def package_code(module: str) -> UserCode:
    top = Path(inspect.getfile(sys.modules[module.partition(".")[0]]))
    return UserCode(top.parent if top.name == "__init__.py" else top, is_file=False)


def _execute(path: Path, code: UserCode) -> ModuleType:
    """Runs the very bytes that were digested."""
    module = ModuleType(f"_socialbench_{digest_bytes(bytes(path))[:12]}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    exec(compile(code.sources[path], path, "exec", dont_inherit=True), vars(module))
    return module


def _top_names(tree: ast.Module) -> set[str]:
    names = [alias.name for node in ast.walk(tree) if isinstance(node, ast.Import) for alias in node.names]
    names += [
        node.module or "" for node in ast.walk(tree) if isinstance(node, ast.ImportFrom) and not node.level
    ]
    return {name.partition(".")[0] for name in names}
