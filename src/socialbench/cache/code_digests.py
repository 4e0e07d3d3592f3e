"""Digests of code, which tell whether a stored result came from the code as it is now."""

import ast
import re
import sys
import time
import uuid
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib.util import find_spec, resolve_name
from pathlib import Path
from types import CodeType, FunctionType

from socialbench.cache.digests import digest_json
from socialbench.core.started import IMPORTED_AT

_IMPORT = re.compile(
    r"^ *(from (?:socialbench|\.)[.\w]* import (?:\([^)]*\)|.*)|import socialbench.*)", re.MULTILINE
)
_DEEPEST_CLOSURE = 3
# These only report, cite, wait, or keep files, so no edit to them can change a result.
_IGNORED = {
    f"socialbench.{name}"
    for name in (
        "errors", "core.display", "core.papers", "core.progress", "core.retries", "cache.code_digests",
        "cache.storage", "registry.extras", "registry.versions",
    )
}  # fmt: skip


@cache
def digest_code(module: str) -> str:
    """The digest of a module and of every socialbench module that it imports, however indirectly."""
    seen: dict[str, str] = {}
    waiting = [module]
    while waiting:
        name = waiting.pop()
        if name not in seen and name not in _IGNORED and not name.endswith(".citations"):
            seen[name], imports = _read_module(name)
            waiting.extend(imports)
    return digest_json(seen)


def digest_module(module: str) -> str:
    """The digest of a module without its imports."""
    return _read_module(module)[0]


def digest_imports(tree: ast.Module) -> str:
    """The digest of the socialbench modules that a user's module imports by name."""
    statements = (node for node in ast.walk(tree) if isinstance(node, ast.Import | ast.ImportFrom))
    absolute: list[ast.stmt] = [node for node in statements if not getattr(node, "level", 0)]
    return digest_json([digest_code(name) for name in _imports(ast.Module(absolute, []), "")])


def digest_class(cls: type) -> str:
    """The digest of a class's bytecode, since a notebook has no file. It misses what the class calls, so it
    allows no reuse; it keeps a leaderboard from averaging two versions of the class.
    """

    def parts(value: object, depth: int = 0) -> object:
        if isinstance(value, FunctionType) and depth < _DEEPEST_CLOSURE:
            held = list(value.__defaults__ or ())
            for cell in value.__closure__ or ():
                with suppress(ValueError):
                    held.append(cell.cell_contents)
            return [parts(value.__code__), [parts(each, depth + 1) for each in held]]
        if isinstance(value, CodeType):
            return [value.co_code.hex(), value.co_names, [parts(constant) for constant in value.co_consts]]
        if isinstance(value, set | frozenset):
            return sorted(map(repr, value))
        is_plain = isinstance(value, str | int | float | tuple) or (depth and isinstance(value, list | dict))
        return re.sub(" at 0x[0-9a-fA-F]+", "", repr(value)) if is_plain else None

    return digest_json(
        {name: parts(value) for name, value in vars(cls).items() if callable(value) or name[0] != "_"}
    )


@cache
def _read_module(name: str) -> tuple[str, tuple[str, ...]]:
    """A module's digest and imports. They are read once, as the module is imported once."""
    spec = find_spec(name)
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError(name)
    path = Path(spec.origin)
    # A module's data file, such as a word list, has the module's name.
    sources = [file.read_text(encoding="utf-8") for file in (path, *path.parent.glob(f"{path.stem}.toml"))]
    if name in sys.modules and IMPORTED_AT < path.stat().st_mtime <= time.time():
        # It may have been imported before the edit, so what runs is unknown, and must match no stored run.
        sources.append(uuid.uuid4().hex)
    # Parsing whole modules would add a fifth of a second to every run.
    statements = ast.parse("\n".join(_IMPORT.findall(sources[0])))
    return digest_json(sources), tuple(_imports(statements, spec.parent or ""))


def _imports(tree: ast.Module, package: str) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names if alias.name.startswith("socialbench."))
        elif isinstance(node, ast.ImportFrom):
            parent = resolve_name("." * node.level + (node.module or ""), package)
            if parent.partition(".")[0] == "socialbench":
                yield from (_defining_module(parent, alias.name) for alias in node.names)


def _defining_module(parent: str, name: str) -> str:
    spec = find_spec(parent)
    is_submodule = spec and spec.submodule_search_locations and find_spec(f"{parent}.{name}")
    if parent == "socialbench" and not is_submodule:
        # A name of the API, which as a whole imports everything.
        return getattr(getattr(sys.modules[parent], name, None), "__module__", parent)
    return f"{parent}.{name}" if is_submodule else parent
