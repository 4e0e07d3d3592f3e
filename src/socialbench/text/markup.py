"""HTML as plain text. Posts are full of "<3" and "a<b", so whatever is not surely markup is escaped first."""

import html
from html.entities import html5
from html.parser import HTMLParser

import regex

from socialbench.text.boilerplate import is_link_label

MAYBE_MARKUP = r"<[A-Za-z/!?][^>]*[>=]|&#?[A-Za-z0-9]+;"
"""A pattern for RE2."""

_BLOCKS = frozenset(
    """address article aside blockquote body br caption center dd details div dl dt fieldset figcaption figure
    footer form h1 h2 h3 h4 h5 h6 head header hr html iframe legend li main nav ol option p pre section
    summary table tbody td textarea tfoot th thead title tr ul""".split()  # noqa: SIM905
)
_INLINE = frozenset(
    """a abbr acronym area audio b base bdi bdo big blink button canvas circle cite code col colgroup data del
    dfn em embed font g i img input ins kbd label link map mark marquee meta nobr noscript object param path
    picture q rect rp rt ruby s samp select small source span strike strong sub sup svg time track tt u use
    var video wbr""".split()  # noqa: SIM905
)
_HIDDEN = frozenset(["script", "style"])
_ELEMENTS = _BLOCKS | _INLINE | _HIDDEN
# The parser reads what follows these as raw text, as far as their end tag.
_RAW = _HIDDEN | {"iframe", "textarea", "title"}

# The first attribute has a value, or is one that takes none: "a<b and c>d" holds no tag.
_FLAG = r"\s+(?:async|allowfullscreen|autoplay|checked|controls|defer|disabled|hidden|open|data-[\w\-]+)"
_ATTRIBUTES = (
    rf"""(?:{_FLAG}(?![\w\-]|\s*=)|\s+[a-z]+(?=\s+[a-z]+=["']))*+"""
    r"""(?:\s+[A-Za-z][\w:\-]*\s*=(?:(?<==\s?)(?:"[^"]*"|'[^']*')|[^<>=]+|=){1,200}+)?"""
)
# A limit on a post's length can cut it inside a tag.
_CUT_TAG = (
    r"""<(?:a|img|span|div|font|p)(?=\s+[\w\-]+=["'])(?:\s+[\w\-]+=(?:"[^"]*"|'[^']*'))*+"""
    r"""\s*+[\w\-]*+(?:=(?:"[^"<>]{0,500}|'[^'<>]{0,500})?)?[ .…]*$"""
)
_SPECIAL = regex.compile(
    rf"<(?P<end>/)?(?P<name>[A-Za-z][A-Za-z0-9:\-]*+)(?P<attributes>{_ATTRIBUTES}(?:\s*/)?)\s*>"
    rf"|(?P<dropped><!--(?:(?!<!--).)*?-->|<(?i:!doctype|\?xml) [^<>]*>|{_CUT_TAG})"
    r"|&(?:amp;)*(?P<entity>[A-Za-z][A-Za-z0-9]{1,31}|#[0-9]{1,7}|#[xX][0-9A-Fa-f]{1,6});|[<&]",
    regex.DOTALL,
)
_END_TAG = regex.compile(r"</([A-Za-z][A-Za-z0-9:\-]*+)\s*>")
# Other tags without an attribute or an end tag are words, as in "List<Object>" and "at <time>".
_STANDS_ALONE = regex.compile(r"<(?:p|(?i:br|hr|wbr|li|em|strong))\s*>|(?<![A-Za-z0-9])<[biuP]>")
# Java and JavaScript write an emoji as the two halves of its UTF-16.
_HALVES = regex.compile(r"&#(5[56]\d{3}|[xX][Dd][89ABab]\w\w);&#(5[67]\d{3}|[xX][Dd][C-Fc-f]\w\w);", regex.A)
_EMOTICON = regex.compile(
    r"\[[^\[\]]{1,16}\]|:\w+:|[^\p{L}\s]*[\p{So}\p{Extended_Pictographic}\u20E3]\S{0,16}"
)
_OPEN_ENDED = regex.compile(r"[#＃][^#＃]+|[@＠].+|https?://.+")


def strip_markup(text: str) -> str:
    """`text` without tags, comments and scripts, and with its entities decoded once."""
    if "<" not in text and "&" not in text:
        return text
    # JSON that was saved as text may have a backslash before each slash.
    escaped = _escape_all_but_markup(_HALVES.sub(_whole_character, text).replace("<\\/", "</"))
    if escaped is None:
        return text
    parser = _TextParser()
    parser.feed(escaped)
    parser.close()
    return "".join(parser.pieces).strip()


def _escape_all_but_markup(text: str) -> str | None:
    """None if nothing is markup."""
    last_end = {match[1].lower(): match.start() for match in _END_TAG.finditer(text)}
    has_markup = False

    def is_tag(match: regex.Match[str]) -> bool:
        name = match["name"].lower()
        is_closed = last_end.get(name, -1) >= match.start()
        if name not in _ELEMENTS:
            # Word's "<o:p>", or a custom element.
            return is_closed and (":" in name or "-" in name)
        if is_closed or name in _RAW:
            return is_closed
        return bool(match["attributes"] or _STANDS_ALONE.match(text, match.start()))

    def escape(match: regex.Match[str]) -> str:
        nonlocal has_markup
        entity = match["entity"]
        if entity and (entity[0] == "#" or f"{entity};" in html5):
            kept = " " if entity == "nbsp" else f"&{entity};"
        elif match[0].startswith("&amp;"):
            kept = f"&amp;{entity};"
        elif match["dropped"]:
            kept = ""
        elif match["name"] and is_tag(match):
            kept = match[0]
        else:
            return html.escape(match[0], quote=False)
        has_markup = True
        return kept

    escaped = _SPECIAL.sub(escape, text)
    return escaped if has_markup else None


def _whole_character(match: regex.Match[str]) -> str:
    try:
        high, low = (int(half[1:], 16) if half[0] in "xX" else int(half) for half in match.groups())
        return f"&#{ord((chr(high) + chr(low)).encode('utf-16', 'surrogatepass').decode('utf-16'))};"
    except (ValueError, TypeError):
        return match[0]


class _TextParser(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self._is_hidden = False
        self._link_start: int | None = None
        self._links_to_a_tag = False
        self._gap = ""
        """What parts the next piece from the last: a new line always does, and a space only parts words."""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._is_hidden = tag in _HIDDEN
        if tag in _BLOCKS:
            self._gap = "\n"
        elif tag == "a":
            self._link_start = len(self.pieces)
            self._links_to_a_tag = "tag" in (dict(attrs).get("rel") or "").split()
        elif tag == "img":
            alt = dict(attrs).get("alt") or ""
            if _EMOTICON.fullmatch(alt):
                self.handle_data(alt)
            else:
                self._gap = self._gap or " "

    def handle_endtag(self, tag: str) -> None:
        self._is_hidden = False
        if tag in _BLOCKS:
            self._gap = "\n"
        elif tag == "a" and self._link_start is not None:
            self._end_link(self._link_start)
            self._link_start = None

    def handle_data(self, data: str) -> None:
        if self._is_hidden or not data or (self._gap == "\n" and data.isspace()):
            return
        if self.pieces and (self._gap == "\n" or (self.pieces[-1][-1].isalnum() and data[0].isalnum())):
            data = self._gap + data
        self.pieces.append(data)
        self._gap = ""

    def _end_link(self, start: int) -> None:
        """Only the link shows where a tag or a name starts and ends in unspaced text."""
        text = "".join(self.pieces[start:])
        if self._links_to_a_tag and (name := text.strip()) and name[0] not in "#＃":
            # Without a mark, the tag would stay in the text that the hashtag tasks ask about.
            text = text.replace(name, f"#{name}" if name.isalnum() else f"#{name}#")
            self.pieces[start:] = [text]
        if is_link_label(text.strip()):
            del self.pieces[start:]
            self._gap = "\n" if text[0] == "\n" else self._gap or " "
        elif _OPEN_ENDED.fullmatch(text.lstrip()):
            before = self.pieces[start - 1][-1] if start else ""
            if before.isascii() and before.isalnum() and not text[0].isspace():
                self.pieces.insert(start, " ")
            self._gap = self._gap or " "
