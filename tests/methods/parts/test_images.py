"""Image files as people have them."""

import io
import struct
import zlib

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageOps

from socialbench.methods.parts.encoders.images import ImageInfo, View, inspect, render
from support.files import saved

GREY = np.kron(np.arange(24).reshape(4, 6) * 10, np.ones((10, 10))).astype(np.uint8)
PICTURE = Image.fromarray(GREY).convert("RGB")


@pytest.fixture(autouse=True)
def empty_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("SOCIALBENCH_CACHE", str(tmp_path))


def facts_of(content):
    return inspect(["key"], lambda key: content)[0]


def pixels(content, *view):
    return np.asarray(next(render([View("key", *view)], lambda key: content)), float)


def oriented(image, orientation, kind="JPEG"):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    return saved(image, kind, exif=exif)


def claiming(width, height):
    """A small PNG file whose header gives this size."""
    content = saved(PICTURE)
    header = b"IHDR" + struct.pack(">II", width, height) + content[24:29]
    return content[:12] + header + struct.pack(">I", zlib.crc32(header)) + content[33:]


SAME_PICTURE = {
    **{kind: saved(PICTURE, kind) for kind in ("JPEG", "PNG", "GIF", "WEBP", "AVIF", "BMP", "TIFF", "PPM")},
    "grey": saved(PICTURE.convert("L")),
    "16 bits": saved(Image.fromarray(GREY.astype(np.uint16) * 257)),
    "32 bits": saved(Image.fromarray(GREY.astype(np.int32)), "TIFF"),
    "floats": saved(Image.fromarray(GREY / np.float32(255)), "TIFF"),
    **{
        f"{kind}, junk EXIF": saved(PICTURE, kind, exif=b"Exif\0\0junk" * 3)
        for kind in ("JPEG", "PNG", "WEBP")
    },
    "CMYK": saved(PICTURE.convert("CMYK"), "JPEG"),
    "opaque alpha": saved(PICTURE.convert("RGBA")),
    "animated": saved(PICTURE, "GIF", save_all=True, append_images=[PICTURE.rotate(180)]),
}


@pytest.mark.parametrize("form", SAME_PICTURE)
def test_every_form_of_a_picture_gives_its_pixels(form):
    assert facts_of(SAME_PICTURE[form]) == ImageInfo(60, 40)
    assert np.abs(pixels(SAME_PICTURE[form]) - np.asarray(PICTURE)).mean() < 3


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF"])
def test_a_photograph_saved_on_its_side_is_turned_upright(kind):
    content = oriented(PICTURE.transpose(Image.Transpose.ROTATE_90), 6, kind)
    assert facts_of(content) == ImageInfo(60, 40, rotated=1)
    assert np.abs(pixels(content) - np.asarray(PICTURE)).mean() < 3


@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_orientation_is_read_as_pillow_reads_it(orientation):
    content = oriented(PICTURE, orientation, "PNG")
    assert np.array_equal(pixels(content), ImageOps.exif_transpose(Image.open(io.BytesIO(content))))


def test_what_is_transparent_is_white():
    assert (pixels(saved(Image.new("RGBA", (4, 4), (0, 0, 0, 0)))) == 255).all()


@pytest.mark.parametrize(
    "content",
    [b"", b"<html>404</html>", SAME_PICTURE["JPEG"][:-80], SAME_PICTURE["PNG"][:60], saved(PICTURE, "EPS")],
    ids=["empty", "a web page", "cut JPEG", "cut PNG", "PostScript"],
)
def test_a_file_that_is_no_whole_image_is_unreadable(content):
    assert facts_of(content) == ImageInfo(unreadable=1)


@pytest.mark.parametrize("side", [11_000, 100_000])
def test_an_image_past_the_limit_is_left_out_undecoded(side):
    assert facts_of(claiming(side, side)) == ImageInfo(too_large=1)


def test_a_huge_image_is_shrunk_but_keeps_its_size_for_the_split():
    content = oriented(PICTURE.resize((6000, 4000), Image.Resampling.NEAREST), 8)
    assert facts_of(content) == ImageInfo(4000, 6000, shrunk=1, rotated=1)
    shown = next(render([View("key")], lambda key: content))
    assert shown.height < 1300
    assert (
        np.abs(
            np.asarray(shown.resize((4, 6), Image.Resampling.BOX))[..., 0] - np.rot90(GREY[::10, ::10] * 1.0)
        ).max()
        < 3
    )


def test_strips_are_equal_and_make_up_the_turned_image():
    upright = saved(PICTURE.transpose(Image.Transpose.ROTATE_270))
    strips = [pixels(upright, True, strip, 3) for strip in range(3)]
    assert [strip.shape for strip in strips] == [(40, 20, 3)] * 3
    assert np.array_equal(np.hstack(strips), np.asarray(PICTURE))


def test_a_line_is_not_blown_up():
    assert pixels(saved(Image.new("RGB", (60_000, 1)))).shape == (1, 16, 3)
