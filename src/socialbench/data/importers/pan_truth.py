"""The labels of PAN's authors: in truth files, and in 2013 in each author's own file."""

import re
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path

from socialbench.data.corpus.origin import Origin
from socialbench.data.importers.splits import part_of
from socialbench.data.io.lines import numbered_lines
from socialbench.errors import InputError

_LANGUAGES = {
    "ar": "arabic", "en": "english", "es": "spanish", "it": "italian", "nl": "dutch", "pt": "portuguese",
}  # fmt: skip
_GENDERS = {"m": "male", "f": "female", "bot": ""}
# From 2020, the truth says who spreads fake news, hate or irony.
_OTHER_LABELS = ("0", "1", "i", "ni")
_AGE = re.compile(r"\d+s?|(\d+|xx)-(\d+|xx)|\d+\+")
_WITHHELD = re.compile(r"[x-]*")
_LABELLED_NAME = re.compile(rf"(?i)(.+)_[a-z]{{2}}_({_AGE.pattern}|x+)_(?P<gender>male|female|x+)")
_LINES_PROBED = 100


class Truth:
    """Each author's labels, from wherever they are given. One whose labels disagree has none."""

    def __init__(self) -> None:
        self.labels: dict[str, dict[str, str]] = {}
        self._disputed: set[str] = set()

    def add(self, author: str, labels: Mapping[str, str], origin: Origin, number: int) -> None:
        given = {name: label.strip().lower() for name, label in labels.items()}
        given["gender"] = _GENDERS.get(given["gender"], given["gender"])
        given = {name: label for name, label in given.items() if not _WITHHELD.fullmatch(label)}
        known = self.labels.get(author, {})
        if any(known.get(name, label) != label for name, label in given.items()):
            origin.reject("author {} is listed before, with other labels", {number: author})
            self._disputed.add(author)
            del self.labels[author]
        elif author not in self._disputed:
            self.labels[author] = known | given

    def read(self, path: Path, authors: Collection[str], encoding: str) -> Origin:
        origin = Origin(str(path), "line")
        for number, line in numbered_lines(path, encoding):
            author, fields = _fields(line)
            # In 2019 the gender comes after "bot" or "human".
            gender, other, *_ = (*fields[fields[:1] in (["bot"], ["human"]) :], "", "")
            if not fields:
                origin.reject("not written as id:::gender or id:::gender:::variety or age", {number: line})
            elif author not in authors:
                origin.reject("author {} has no XML file", {number: author})
            elif gender in _OTHER_LABELS:
                origin.reject("{} is no gender; the tasks of 2013 to 2019 can be read", {number: gender})
            else:
                labels = {"gender": gender, "age" if _AGE.fullmatch(other) else "region": other}
                self.add(author, labels, origin, number)
        return origin


def parse_name(stem: str) -> tuple[str, dict[str, str]]:
    """An author's id, and the labels that follow it in a name such as 3f2a_en_20s_female."""
    named = _LABELLED_NAME.fullmatch(stem)
    return (named[1], {"age": named[2], "gender": named["gender"]}) if named else (stem, {"gender": ""})


def language_of(path: Path) -> str:
    """The last language that the path names, or ""."""
    named = [_LANGUAGES.get(word, word) for word in _words(str(path))]
    return next((name for name in reversed(named) if name in _LANGUAGES.values()), "")


def truth_files(source: Path, folders: Collection[Path], texts: Iterable[Path], language: str) -> list[Path]:
    """Those of `texts` that are named as a truth of `folders`, and any beside one that is named after it."""
    files = [
        path
        for path in texts
        if _is_truth(path)
        and (
            path.parent in folders or not language or language_of(path.relative_to(source)) in ("", language)
        )
    ]
    # Where `source` is the language's own folder, its truth lies outside it.
    for folder in map(Path.resolve, folders):
        name, part = _LANGUAGES.get(folder.name.lower(), folder.name.lower()), part_of(Path(folder.name))
        for path in sorted(folder.parent.glob("*.[tT][xX][tT]")):
            named = {_LANGUAGES.get(word, word) for word in _words(path.stem)} - {"truth", "gold"}
            is_its_own = named == {name} or (part and part_of(Path(path.name)) == part and len(named) == 1)
            if is_its_own and _is_truth(path) and path.is_file():
                files.append(path)
    return list({path.resolve(): path for path in reversed(files)}.values())[::-1]


def names_any(path: Path, authors: Collection[str], encoding: str) -> bool:
    """Whether a file starts as a truth of some of `authors` would."""
    with suppress(InputError, OSError):
        lines = islice(numbered_lines(path, encoding), _LINES_PROBED)
        return any(fields and author in authors for author, fields in (_fields(line) for _, line in lines))
    return False


def _is_truth(path: Path) -> bool:
    words = _words(path.stem)
    return bool(
        {"truth", "gold"} & set(words)
        or re.fullmatch(r"(?i)[a-z]{2}", path.stem)
        or (
            language_of(Path(path.stem))
            and all(language_of(Path(word)) or part_of(Path(word)) for word in words)
        )
    )


def _words(name: str) -> list[str]:
    return re.findall(r"[a-z]+", name.lower())


def _fields(line: str) -> tuple[str, list[str]]:
    author, *fields = (field.strip() for field in line.split(":::" if ":::" in line else ";"))
    return parse_name(author.removesuffix(".xml"))[0], [field.lower() for field in fields]
