"""The pictures and videos that a tool has downloaded, which their names tie to posts."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from socialbench.data.importers.weibo.ids import post_id

_COLUMNS = {
    **dict.fromkeys((".jpg", ".jpeg", ".png", ".gif", ".webp", ".bmp"), "image"),
    **dict.fromkeys((".mp4", ".mov", ".webm"), "video"),
}
FOLDERS = re.compile(r"img|images|videos?|\d{4}-\d\d")
"""Those beside a file of posts that hold its downloads."""
# A reposted picture is its author's, and a Live Photo repeats a picture.
_NOT_THE_POSTS = re.compile(r"转发微博.*|.*Live Photo.*|live_photo|.*_comments_img|头像图片")
# 20240325T_ID_2 or ID-1; and where weibo-crawler also writes Markdown, 2024-03-25_14-30-00_2.
_NAME = re.compile(
    r"(?:(?P<time>\d{4}-\d\d-\d\d_\d\d-\d\d-\d\d)"
    r"|(?:(?:\d{8}[T ]?|\w{3} \w{3} \d\d )_)?(?P<id>[0-9A-Za-z]+))(?:[_-](?P<place>\d{1,3}))?"
)
_NOT_A_DIGIT = re.compile(r"\D")


def is_download(path: Path) -> bool:
    return path.suffix.lower() in _COLUMNS


class Downloads:
    def __init__(self, folder: Path, paths: Iterable[Path]) -> None:
        self._folder = folder
        self._files: defaultdict[object, dict[tuple[str, int], Path]] = defaultdict(dict)
        self.unused = set(paths)
        for path in sorted(self.unused):
            name = _NAME.fullmatch(path.stem)
            # A download that failed leaves an empty file.
            if name and not _NOT_THE_POSTS.fullmatch(path.parent.name) and path.stat().st_size:
                owner = path.parent.parent
                owner = owner.parent if FOLDERS.fullmatch(owner.name) else owner
                key = post_id("", name["id"]) if name["id"] else (owner, _NOT_A_DIGIT.sub("", name["time"]))
                place = _COLUMNS[path.suffix.lower()], int(name["place"] or 0)
                # Two crawls, or two keywords, each have a copy.
                if self._files[key].setdefault(place, path) != path:
                    self.unused.remove(path)

    def of(self, post: str, time: str, beside: Path) -> tuple[tuple[str, ...], str]:
        """The pictures, in their order, and the first video of a post whose file is in `beside`."""
        if not self._files:
            return (), ""
        files = self._files.get((beside, _NOT_A_DIGIT.sub("", time)), {}) | self._files.get(post, {})
        images, videos = (
            [path for (kind, _), path in sorted(files.items()) if kind == column]
            for column in ("image", "video")
        )
        self.unused.difference_update(images, videos[:1])
        return tuple(map(self._name, images)), self._name(videos[0]) if videos else ""

    def _name(self, path: Path) -> str:
        return path.relative_to(self._folder).as_posix()
