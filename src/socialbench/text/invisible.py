"""Characters that nobody sees, and that make two spellings of one word."""

import regex

_UNSEEN = (
    "\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f"  # Control characters.
    "\xad\u034f\u180e\u200b\u2060-\u2064\ufeff\ufff9-\ufffc"  # Hints for layout, and the byte-order mark.
    "\u061c\u200e\u200f\u202a-\u202e\u2066-\u206f"  # Writing directions.
    "\ue600-\ue7ff"  # Icon fonts, such as Weibo's. The rest of the private-use area has old phones' emoji.
)
# These stand between words, so a space takes their place.
_BLANK = "\x0b\x0c\x1c-\x1f\x85\u3164\uffa0"
_JOINERS, _TAG_CHARACTERS = "\u200c\u200d", "\U000e0000-\U000e007f"

MAYBE_INVISIBLE = f"[{_UNSEEN}{_BLANK}{_JOINERS}{_TAG_CHARACTERS}]"
"""A pattern that RE2 reads too."""

# From Arabic to Sinhala, then Myanmar, Khmer and Mongolian: a joiner changes how their letters are drawn.
_SHAPED = r"[\u0600-\u0DFF\u1000-\u109F\u1780-\u18AF\uFB50-\uFDFF\uFE70-\uFEFC]"
_NEEDED = (
    r"(?<=[\p{Extended_Pictographic}\p{Emoji_Modifier}]\uFE0F?)\u200D(?=\p{Extended_Pictographic})"
    rf"|(?<={_SHAPED})(?:\u200D|\u200C(?={_SHAPED}))|(?<=\p{{ccc=Virama}})\u200C"
    r"|(?<=\U0001F3F4)[\U000E0020-\U000E007E]{1,7}\U000E007F"
)
_ANY = regex.compile(MAYBE_INVISIBLE)
_DROPPED = regex.compile(f"[{_UNSEEN}]+")
_SPACES = regex.compile(f"[{_BLANK}]")
_STRAY = regex.compile(rf"(?=[{_JOINERS}{_TAG_CHARACTERS}])(?:(?:{_NEEDED})(*SKIP)(*FAIL)|.)")


def visible(text: str) -> str:
    """`text` without invisible characters, but for those that an emoji or a script needs."""
    if (text.isascii() and text.isprintable()) or not _ANY.search(text):
        return text
    return _STRAY.sub("", _SPACES.sub(" ", _DROPPED.sub("", text)))
