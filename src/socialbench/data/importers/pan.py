"""PAN author profiling: an XML file for each author, a truth file, and in 2018 their photos."""

import html
import logging
import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from socialbench.core.progress import track
from socialbench.data.corpus.limits import MAX_XML_BYTES
from socialbench.data.corpus.options import ReadOptions
from socialbench.data.corpus.origin import Origin
from socialbench.data.importers.splits import assign_splits, by_part, find_files, is_hidden
from socialbench.data.importers.writer import CorpusWriter
from socialbench.data.io.delimited import decode
from socialbench.data.io.lines import numbered_lines
from socialbench.errors import InputError

log = logging.getLogger(__name__)

_ADVICE = "Give the folder of one language, or one that holds its training and test folders."
_GENDERS = {"m": "male", "f": "female", "bot": ""}
_AGE = re.compile(r"(?i)\d+s?|(\d+|xx)-(\d+|xx)|\d+\+")
_LABELS = ("gender", "age", "region")


def read_pan(source: Path, options: ReadOptions, writer: CorpusWriter) -> None:
    encoding = options.encoding
    authors: dict[Path, list[Path]] = {}
    for path in find_files(source, "*.xml"):
        is_below = path.parent.name == "text" and path.parent != source
        authors.setdefault(path.parent.parent if is_below else path.parent, []).append(path)
    if not authors:
        raise InputError(f"{source} has no author's XML file, nor has a folder in it.")
    parts = by_part(authors, source, _ADVICE)
    truths = {part: _truth(folder, authors[folder], encoding) for part, folder in parts.items()}
    split = assign_splits([part for part, truth in truths.items() if truth])
    if not split:
        raise InputError(f"{source} has no truth file beside its authors. Name it truth.txt, or like en.txt.")
    users: dict[str, dict[str, str]] = {}
    for part, folder in parts.items():
        log.info("Reading %s%s.", folder, f", as {split[part]}" if split.get(part) else "")
        for path in track(authors[folder], "Importing"):
            author = path.stem
            if author in users:
                raise InputError(f"{path}: author {author} is in another folder too.")
            users[author] = {"user_id": author, "split": split.get(part, "")} | truths[part].get(author, {})
            posts = [(text, "") for text in _documents(path, encoding)]
            posts += [("", writer.copy_media(source, photo)) for photo in _photos(folder, author, source)]
            rows = [(f"{author}-{number}", author, *post) for number, post in enumerate(posts)]
            writer.append("posts", ("post_id", "user_id", "text", "image"), rows)
    columns = tuple(
        name for name in ("user_id", *_LABELS, "split") if any(u.get(name) for u in users.values())
    )
    user_rows = [tuple(user.get(name, "") for name in columns) for user in users.values()]
    writer.append("users", columns, user_rows)


def _truth(folder: Path, authors: list[Path], encoding: str) -> dict[str, dict[str, str]]:
    files = [
        path for path in sorted(folder.iterdir()) if re.fullmatch(r"(?i)(truth|[a-z]{2})\.txt", path.name)
    ]
    if len(files) > 1:
        raise InputError(f"{folder} has both {files[0].name} and {files[1].name}. Keep one truth file.")
    truth: dict[str, dict[str, str]] = {}
    known = {path.stem for path in authors}
    for path in files:
        origin = Origin(str(path), "line")
        for number, line in numbered_lines(path, encoding):
            author, *fields = (field.strip() for field in re.split(":::" if ":::" in line else ";", line))
            if not fields:
                raise origin.error(number, "not written as id:::gender or id:::gender:::variety or age")
            if author not in known:
                raise origin.error(number, f"author {author[:60]!r} has no XML file")
            if truth.setdefault(author, labels := _labels(fields)) != labels:
                raise origin.error(number, f"author {author} is listed before, with other labels")
    return truth


def _labels(fields: list[str]) -> dict[str, str]:
    # In 2019 the gender comes after "bot" or "human".
    if fields[0].lower() in ("bot", "human"):
        fields = fields[1:]
    gender, other, *_ = (field.lower() for field in (*fields, "", ""))
    labels = {"gender": _GENDERS.get(gender, gender), "age" if _AGE.fullmatch(other) else "region": other}
    return {name: label for name, label in labels.items() if label not in ("", "xx-xx")}


def _documents(path: Path, encoding: str) -> Iterator[str]:
    if path.stat().st_size > MAX_XML_BYTES:
        raise InputError(f"{path} is larger than {MAX_XML_BYTES // 2**20} MB, which is the limit.")
    try:
        # Unless told otherwise, the parser obeys the encoding that the file declares.
        root = fromstring(path.read_bytes() if encoding == "utf-8" else decode(path, encoding))
    except DefusedXmlException:
        raise InputError(f"{path} declares XML entities, which are never expanded.") from None
    except (ParseError, ValueError, LookupError) as error:
        raise InputError(f"{path}: not XML ({error}). If it is not UTF-8, give --encoding.") from None
    documents = [element for element in root.iter() if element.tag in ("document", "conversation")]
    if not documents and root.tag != "author":
        raise InputError(f"{path} is not an author's file: it has no <document>.")
    if any(inner.tag == document.tag for document in documents for inner in document.iterfind(".//*")):
        raise InputError(f"{path} has one <document> inside another.")
    # Tweets are stored with their own escapes, such as &lt;3. Without its semicolon, &copy is part of a link.
    return (
        re.sub(r"&#?\w{1,32};", lambda match: html.unescape(match[0]), "".join(document.itertext()))
        for document in documents
    )


def _photos(folder: Path, author: str, source: Path) -> list[str]:
    """The paths of an author's photos, in numerical order."""
    album = folder / "photo" / author
    if not album.is_dir():
        return []
    files = [path.relative_to(source) for path in album.iterdir() if not path.is_dir()]
    ordered = sorted(files, key=lambda path: (len(path.stem), path.name))
    return [path.as_posix() for path in ordered if not is_hidden(path)]
