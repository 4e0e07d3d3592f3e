"""From a user's video file to a few upright frames and its sound, through PyAV."""

import io
from dataclasses import dataclass, field
from typing import Any

import av
import numpy as np
from PIL import Image

from socialbench.core.arrays import Floats

from ....parts.encoders.images import MAX_PIXELS
from .sound import RATE

LONGEST_SECONDS = 60
_MOST_DECODED = LONGEST_SECONDS * 240
_LONGEST_SIDE = 448
_LEAST_OF_PROMISED, _SLACK_SECONDS = 0.9, 0.5
_KEPT_FOR_EACH, _USUAL_RATE = 8, 25
_COVER = av.stream.Disposition.attached_pic
# Not every format that FFmpeg knows: a playlist would have it open other files and addresses.
_OPENING = {
    "format_whitelist": "mov,mp4,matroska,webm,avi,flv,mpeg,mpegts,ogg,asf,gif",
    "protocol_whitelist": "none",
}
# PyAV 19 reads a title that is not UTF-8, and has dropped the option that earlier versions need for that.
_METADATA: dict[str, Any] = {"metadata_errors": "ignore"} if int(av.__version__.split(".")[0]) < 19 else {}


@dataclass
class Decoded:
    frames: list[Image.Image] = field(default_factory=list)
    samples: Floats = field(default_factory=lambda: np.zeros(0, np.float32))
    is_damaged: bool = False
    is_cut: bool = False


def decode(content: bytes, frames: int) -> Decoded:
    """What can be read of the first minute. The frames are spread evenly over that."""
    decoded, sampler, track = Decoded(), _FrameSampler(frames), _SoundTrack()
    try:
        with av.open(io.BytesIO(content), container_options=_OPENING, **_METADATA) as container:
            _read(container, sampler, track, decoded)
    except (av.FFmpegError, ValueError, OSError, EOFError):
        decoded.is_damaged = True
    decoded.frames = sampler.chosen()
    if track.parts:
        decoded.samples = np.nan_to_num(np.concatenate(track.parts)[: LONGEST_SECONDS * RATE]).clip(-1, 1)
    return decoded


def _read(container: Any, sampler: "_FrameSampler", track: "_SoundTrack", decoded: Decoded) -> None:
    videos = [s for s in container.streams.video if s.codec_context and not s.disposition & _COVER]
    # A cover may also be a small track of its own.
    video = max(videos, key=lambda stream: (stream.frames != 1, _pixels(stream)), default=None)
    if video is None or _pixels(video) > MAX_PIXELS:
        return
    video.codec_context.options = {"max_pixels": str(MAX_PIXELS)}
    video.codec_context.thread_count = 1
    streams = [video, *(stream for stream in container.streams.audio[:1] if stream.codec_context)]
    reading, starts, reached = {stream.index for stream in streams}, dict[int, float](), 0.0
    for packet in container.demux(streams):
        index, is_video = packet.stream.index, packet.stream.type == "video"
        if index not in reading:
            continue
        decoded.is_damaged |= packet.is_corrupt
        try:
            for frame in packet.decode():
                time = sampler.seen / _USUAL_RATE if frame.time is None else frame.time
                elapsed = time - starts.setdefault(index, time)
                reached = max(reached, elapsed + float((packet.duration or 0) * (packet.time_base or 0)))
                if elapsed > LONGEST_SECONDS or (sampler if is_video else track).is_full:
                    decoded.is_cut = True
                    reading.discard(index)
                elif is_video:
                    sampler.add(frame, elapsed)
                else:
                    track.add(frame)
        except (av.FFmpegError, ValueError):
            # The rest may still be readable.
            decoded.is_damaged = True
        if not reading:
            return
    # A file that is cut off between two frames raises nothing. AVI's header has its length in frames.
    is_avi = container.format.name == "avi"
    promised = video.frames * video.time_base if is_avi else (container.duration or 0) / 1e6
    decoded.is_damaged |= not decoded.is_cut and reached + _SLACK_SECONDS < _LEAST_OF_PROMISED * promised


def _pixels(stream: Any) -> int:
    return int(stream.codec_context.width * stream.codec_context.height)


class _FrameSampler:
    """Keeps frames at even times without knowing the clip's length, which many files do not say."""

    def __init__(self, wanted: int) -> None:
        self.seen, self._wanted, self._step, self._end = 0, wanted, 2.0**-8, 0.0
        self._kept: dict[int, tuple[float, Image.Image]] = {}

    @property
    def is_full(self) -> bool:
        return self.seen >= _MOST_DECODED

    def add(self, frame: Any, time: float) -> None:
        self.seen, self._end = self.seen + 1, max(self._end, time)
        while time >= self._step * _KEPT_FOR_EACH * self._wanted:
            self._step *= 2
            self._kept = {slot // 2: entry for slot, entry in sorted(self._kept.items(), reverse=True)}
        if (slot := int(max(time, 0) // self._step)) not in self._kept:
            scale = min(1, _LONGEST_SIDE / max(frame.width, frame.height))
            width, height = (max(1, round(side * scale)) for side in (frame.width, frame.height))
            # Phones store a portrait video on its side.
            image = frame.to_image(width=width, height=height).rotate(frame.rotation, expand=True)
            self._kept[slot] = time, image

    def chosen(self) -> list[Image.Image]:
        kept = [self._kept[slot] for slot in sorted(self._kept)]
        if len(kept) <= self._wanted:
            return [image for _, image in kept]
        moments = (np.arange(self._wanted) + 0.5) * self._end / self._wanted
        return [min(kept, key=lambda entry: abs(entry[0] - moment))[1] for moment in moments]


class _SoundTrack:
    """Sound as one channel at `RATE`. A broadcast may change its layout midway."""

    def __init__(self) -> None:
        self.parts: list[Floats] = []
        self._heard, self._resamplers = 0, dict[tuple[str, str, int], Any]()

    @property
    def is_full(self) -> bool:
        return self._heard > (LONGEST_SECONDS + 1) * RATE

    def add(self, frame: Any) -> None:
        kind = frame.format.name, frame.layout.name, frame.sample_rate
        if kind not in self._resamplers:
            self._resamplers[kind] = av.AudioResampler("flt", "mono", RATE)
        for resampled in self._resamplers[kind].resample(frame):
            self.parts.append(resampled.to_ndarray()[0])
            self._heard += resampled.samples
