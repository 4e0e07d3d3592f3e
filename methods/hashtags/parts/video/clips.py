"""Videos through the encoder cache: each file's sound and faults are kept, and its frames are images."""

import io
import threading
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from importlib import metadata
from typing import NamedTuple

import numpy as np

from socialbench.cache.code_digests import digest_code
from socialbench.cache.digests import digest_json
from socialbench.core.arrays import Floats
from socialbench.core.notes import notes
from socialbench.core.progress import track
from socialbench.problems.posts import ReadMedia

from ....parts.encoders.cache import Batch, EncoderCache
from ....parts.encoders.images import View, inspect
from ....parts.encoders.threads import thread_pool
from .sound import WIDTH, sound_features

_STRETCHES = 6
_FILES_A_BATCH = 16
_QUIETEST = 1e-3


class Clip(NamedTuple):
    frames: list[View]
    sound: Floats
    """Stretches by features. A silent clip has none."""


class _ClipInfo(NamedTuple):
    frames: int
    stretches: int
    damaged: int
    cut: int


def read_stills(keys: Iterable[str], read_media: ReadMedia) -> dict[str, View]:
    """The images that can be read, by key."""
    images = sorted(set(keys) - {""})
    headers = inspect(images, read_media) if images else []
    return {key: View(key) for key, header in zip(images, headers, strict=True) if header.width}


def read_clips(keys: Sequence[str], read_media: ReadMedia, frames: int) -> dict[str, Clip]:
    """The videos that have a frame, by key. Their faults are counted in the run's record."""

    def compute(missing: list[str]) -> Iterator[Batch]:
        with thread_pool() as pool:
            for start in track(range(0, len(missing), _FILES_A_BATCH), "Reading videos"):
                batch = missing[start : start + _FILES_A_BATCH]
                yield batch, np.array(list(pool.map(lambda key: _row(read_media(key), frames), batch))), 0.0

    clips, counted = {}, notes().counted
    for key, row in zip(keys, EncoderCache(_decoder(), frames).get(keys, compute), strict=True):
        info = _ClipInfo(*map(int, row[: len(_ClipInfo._fields)]))
        faults = {"damaged": info.damaged, "cut": info.cut, "silent": not info.stretches}
        counted["videos"].add(key)
        for fault in filter(faults.get, faults) if info.frames else ["unreadable"]:
            counted[f"videos_{fault}"].add(key)
        if info.frames:
            views = [View(f"{key}/{_decoder()}/{frames}/{place}") for place in range(info.frames)]
            clips[key] = Clip(views, row[len(info) :].reshape(_STRETCHES, WIDTH)[: info.stretches])
    return clips


def frame_reader(read_media: ReadMedia, frames: int) -> ReadMedia:
    """Reads the frames of `read_clips` as image files, and any other key as before."""
    from .decoding import decode

    # A thread gets a clip's frames one after another.
    latest = threading.local()

    def read(key: str) -> bytes:
        video, *frame = key.split("/")
        if not frame:
            return read_media(key)
        if getattr(latest, "video", None) != video:
            latest.video, latest.frames = video, decode(read_media(video), frames).frames
        latest.frames[int(frame[-1])].save(content := io.BytesIO(), "PPM")
        return content.getvalue()

    return read


def _row(content: bytes, frames: int) -> Floats:
    # Imported here because only the video extra has PyAV.
    from .decoding import decode

    decoded, sound = decode(content, frames), np.zeros((_STRETCHES, WIDTH))
    is_heard = np.abs(decoded.samples).max(initial=0) > _QUIETEST
    heard = sound_features(decoded.samples, _STRETCHES) if is_heard else sound[:0]
    sound[: len(heard)] = heard
    return np.append(_ClipInfo(len(decoded.frames), len(heard), decoded.is_damaged, decoded.is_cut), sound)


@cache
def _decoder() -> str:
    return digest_json([digest_code(__name__), metadata.version("av")])[:12]
