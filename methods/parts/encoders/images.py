"""From a user's image file to upright RGB pixels."""

import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import groupby
from typing import NamedTuple

import numpy as np
import PIL
from PIL import ExifTags, Image

from socialbench.cache.code_digests import digest_code
from socialbench.core.notes import notes
from socialbench.core.progress import track
from socialbench.problems.posts import ReadMedia

from .cache import Batch, EncoderCache
from .threads import thread_pool

MAX_PIXELS = 120_000_000
"""An image with more is left out, and never decoded."""
HUGE_PIXELS = 4096**2
"""One with more is shrunk before any other step."""
# Not every format that Pillow knows: it would hand a PostScript file to another program.
_FORMATS = ("JPEG", "PNG", "GIF", "WEBP", "AVIF", "BMP", "TIFF", "PPM")
_SHRUNK_PIXELS = 1024**2
# Encoders scale the short side up, which would make gigabytes of a line one pixel high.
_MAX_ASPECT_RATIO = 16
_FILES_PER_BATCH = 64
_EXIF_TRANSPOSES = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


class ImageInfo(NamedTuple):
    width: int = 0
    """As the image is shown, and before shrinking. It is 0 for one that is left out."""
    height: int = 0
    unreadable: int = 0
    too_large: int = 0
    shrunk: int = 0
    rotated: int = 0
    """Whether its EXIF data turns or mirrors it."""


class View(NamedTuple):
    """An image, or one of the equal strips, from left to right, that it is cut into."""

    key: str
    turned: bool = False
    """Whether to rotate it by 90° before cropping."""
    strip: int = 0
    strips: int = 1


def inspect(keys: Sequence[str], read_media: ReadMedia) -> list[ImageInfo]:
    """Check each file, or recall its cached result. Unusual files are counted in the run's record."""

    def compute(missing: list[str]) -> Iterator[Batch]:
        with thread_pool() as pool:
            for start in track(range(0, len(missing), _FILES_PER_BATCH), "Checking images"):
                batch = missing[start : start + _FILES_PER_BATCH]
                infos = pool.map(lambda key: _inspect(read_media(key)), batch)
                yield batch, np.array(list(infos), float), 0.0

    with quiet_decoding():
        stored = EncoderCache(digest_code(__name__), PIL.__version__).get(keys, compute)
    infos = [ImageInfo(*map(int, row)) for row in stored]
    notes().counted["images"].update(keys)
    for name in ("unreadable", "too_large", "shrunk", "rotated"):
        flagged = (key for key, info in zip(keys, infos, strict=True) if getattr(info, name))
        notes().counted[f"images_{name}"].update(flagged)
    return infos


def render(views: Sequence[View], read_media: ReadMedia) -> Iterator[Image.Image]:
    for key, strips in groupby(views, lambda view: view.key):
        image = _decode(_open(read_media(key)))
        yield from (_cut(image, view) for view in strips)


def _cut(image: Image.Image, view: View) -> Image.Image:
    if view.turned:
        image = image.transpose(Image.Transpose.ROTATE_90)
    left, right = (edge * image.width // view.strips for edge in (view.strip, view.strip + 1))
    image = image.crop((left, 0, max(right, left + 1), image.height))
    width, height = (min(side, _MAX_ASPECT_RATIO * min(image.size)) for side in image.size)
    left, top = (image.width - width) // 2, (image.height - height) // 2
    return image.crop((left, top, left + width, top + height))


@contextmanager
def quiet_decoding() -> Iterator[None]:
    """Pillow warns of large images and odd metadata, without saying of which file."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module=r"PIL\.")
        yield


def _inspect(content: bytes) -> ImageInfo:
    try:
        image = _open(content)
        width, height = image.size
        if width * height > MAX_PIXELS:
            return ImageInfo(too_large=1)
        rotated = _exif_transpose(image) is not None
        # Opened again, since reading a PNG file's EXIF data loads it, and may have hidden a fault.
        shown = _decode(_open(content))
    except Image.DecompressionBombError:
        return ImageInfo(too_large=1)
    except MemoryError:
        raise
    except Exception:
        # A damaged file can make a decoder raise nearly anything.
        return ImageInfo(unreadable=1)
    width, height = sorted((width, height), reverse=shown.width > shown.height)
    return ImageInfo(width, height, shrunk=width * height > HUGE_PIXELS, rotated=rotated)


def _open(content: bytes) -> Image.Image:
    return Image.open(io.BytesIO(content), formats=_FORMATS)


def _decode(image: Image.Image) -> Image.Image:
    """An animation gives its first frame, and what is transparent is white."""
    if image.mode[0] in "IF":
        # Pillow would clip such grey to eight bits, not scale it.
        grey = np.nan_to_num(np.asarray(image, np.float32))
        white = 65_535 if "16" in image.mode or grey.max() > 255 else 255 if grey.max() > 1 else 1
        image = Image.fromarray((grey * (255 / white)).clip(0, 255).round().astype(np.uint8))
    if image.width * image.height > HUGE_PIXELS:
        scale = (_SHRUNK_PIXELS / (image.width * image.height)) ** 0.5
        image.thumbnail((max(image.width * scale, 1), max(image.height * scale, 1)))
    # After loading, since a TIFF file turns itself then.
    image.load()
    if (transpose := _exif_transpose(image)) is not None:
        image = image.transpose(transpose)
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert("RGB")


def _exif_transpose(image: Image.Image) -> Image.Transpose | None:
    """Pillow's own `exif_transpose` fails on any faulty tag, although the picture is sound."""
    with suppress(Exception):
        return _EXIF_TRANSPOSES.get(image.getexif()[ExifTags.Base.Orientation])
    return None
