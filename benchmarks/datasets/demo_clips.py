"""The clips of `demo`, as uncompressed AVI, which has the same bytes everywhere and needs no library."""

import struct

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from socialbench.core.arrays import Ints

_SEED, _SHARE, _SILENT_SHARE = 1, 0.06, 0.2
_SIDE, _FRAMES, _SAMPLES_PER_FRAME, _FPS = 32, 3, 1000, 4


def clips_for(posts: pd.DataFrame, colours: Ints, interests: list[str]) -> tuple[list[str], dict[str, bytes]]:
    """Clips for some posts without an image: a moving bar, with the interest's colour and pitch."""
    random, paths, clips = np.random.RandomState(_SEED), [], {}
    for post, image, category in zip(posts["post_id"], posts["image"], posts["category"], strict=True):
        paths.append(f"videos/{post}.avi" if not image and random.rand() < _SHARE else "")
        if paths[-1]:
            interest = interests.index(category)
            frames = np.tile(colours[interest] + random.randint(-40, 41, 3), (_FRAMES, _SIDE, _SIDE, 1))
            for step, frame in enumerate(frames):
                frame[:, 10 * step : 10 * step + 6] = 255
            # A square wave in whole numbers, since a sine rounds differently on some processors.
            period = 4 + 3 * interest + random.randint(4)
            tone = 64 + 128 * (np.arange(_FRAMES * _SAMPLES_PER_FRAME) % period < period // 2)
            is_silent = random.rand() < _SILENT_SHARE
            clips[paths[-1]] = avi(frames.astype(np.uint8), None if is_silent else tone.astype(np.uint8))
    return paths, clips


def avi(frames: NDArray[np.uint8], sound: NDArray[np.uint8] | None) -> bytes:
    """`frames` is frames by rows by columns by RGB. `sound` has `_SAMPLES_PER_FRAME` for each."""
    count, height, width, _ = frames.shape
    rate = _SAMPLES_PER_FRAME * _FPS
    picture = struct.pack("<IiiHHI20x", 40, width, height, 1, 24, 0)
    streams = [_stream(b"vids", _FPS, count, 0, picture)]
    if sound is not None:
        streams.append(_stream(b"auds", rate, len(sound), 1, struct.pack("<HHIIHH", 1, 1, rate, rate, 1, 8)))
    header = struct.pack("<I12xI4xI4xII16x", 10**6 // _FPS, count, len(streams), width, height)
    # A bitmap runs from the bottom up, with blue first.
    content = [_chunk(b"00db", frame[::-1, :, ::-1].tobytes()) for frame in frames]
    content += [] if sound is None else [_chunk(b"01wb", sound.tobytes())]
    return _chunk(
        b"RIFF", b"AVI " + _list(b"hdrl", _chunk(b"avih", header), *streams) + _list(b"movi", *content)
    )


def _stream(kind: bytes, rate: int, length: int, sample_size: int, layout: bytes) -> bytes:
    header = struct.pack("<4s16xII4xI8xI8x", kind, 1, rate, length, sample_size)
    return _list(b"strl", _chunk(b"strh", header), _chunk(b"strf", layout))


def _list(kind: bytes, *chunks: bytes) -> bytes:
    return _chunk(b"LIST", kind + b"".join(chunks))


def _chunk(name: bytes, content: bytes) -> bytes:
    return name + struct.pack("<I", len(content)) + content + b"\0" * (len(content) % 2)
