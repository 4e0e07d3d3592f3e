"""The ways of saying that a value is not given. They don't apply to ids or to free text."""

import re
from typing import TypeVar

from socialbench.data.corpus.cells.values import Changed

T = TypeVar("T")

MARKERS = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "none", "\\n", "-"})
"""What programs write."""
HIDING = frozenset(
    {"private", "hidden", "secret", "missing", "unavailable", "declined", "秘密", "隐藏", "隱藏", "空"}
)
"""These hide a part of a profile, but a category may be named so."""
_PLACEHOLDERS = frozenset({
    "", "n a", "nil", "undefined", "blank", "unknown", "unk", "unspecified", "not specified", "not given",
    "not set", "not available", "undisclosed", "not disclosed", "prefer not to say", "rather not say",
    "no answer", "未知", "保密", "不详", "不詳", "不明", "无", "無", "暂无", "暫無", "未填", "未填写",
    "未填寫", "未设置", "未設置", "未設定", "未公开", "未公開", "不公开", "不公開", "未透露", "不便透露",
    "非公開", "not known", "not stated", "not provided", "not applicable", "not reported", "unset",
    "prefer not to answer", "prefer not to disclose", "prefer not to respond", "decline to state",
    "未提供", "未选择", "未選擇", "未指定", "未注明", "不愿透露", "不願透露", "不显示", "不顯示",
    "缺失", "desconocido", "desconocida", "inconnu", "unbekannt", "keine angabe", "비공개",
})  # fmt: skip
_NOT_GIVEN = MARKERS | HIDING | _PLACEHOLDERS
_PUNCTUATION = re.compile(r"[\s_.?？。\-–—－()（）\[\]【】<>]+")


def is_missing(text: str) -> bool:
    """Punctuation makes no difference, as in [未知], not_specified, -- and unknown/private."""
    if text[:1].isdigit():
        return False
    text = text.lower()
    return text in _NOT_GIVEN or all(
        _PUNCTUATION.sub(" ", part).strip() in _NOT_GIVEN for part in text.split("/")
    )


def left_empty(text: str, blank: T) -> T | Changed[T]:
    """The value of a cell that `is_missing`."""
    return Changed(blank, "not given, left empty") if text else blank
