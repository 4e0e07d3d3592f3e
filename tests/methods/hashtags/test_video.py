"""Decoding real video files, and counting the odd ones."""

import io
import random
from pathlib import Path

import av
import numpy as np
import pandas as pd
import pytest

import socialbench
from socialbench import Corpus
from socialbench.methods.hashtags.parts.video import decoding as video
from socialbench.methods.hashtags.parts.video.sound import BANDS, RATE, sound_features
from support.taggers import settings_of


def encoded(seconds, kind="mp4", codec="mpeg4", pitch=440, rate=5, title="A clip"):
    """It fades from black to white."""
    with av.open(content := io.BytesIO(), "w", format=kind) as file:
        pictures = file.add_stream(codec, rate=rate, width=64, height=48)
        file.metadata["title"] = pictures.metadata["title"] = title
        sound = pitch and file.add_stream("aac" if kind == "mp4" else "mp2", rate=44_100, layout="stereo")
        for shade in np.linspace(0, 255, seconds * rate):
            file.mux(pictures.encode(av.VideoFrame.from_ndarray(np.full((48, 64, 3), shade, np.uint8))))
        file.mux(pictures.encode())
        if sound:
            wave = np.sin(np.arange(44_100 * seconds) * 2 * np.pi * pitch / 44_100).astype(np.float32) / 2
            frame = av.AudioFrame.from_ndarray(np.stack([wave, wave]), "fltp", "stereo")
            frame.sample_rate = 44_100
            file.mux([*sound.encode(frame), *sound.encode()])
    return content.getvalue()


def shades(decoded):
    return [np.mean(frame) for frame in decoded.frames]


@pytest.mark.parametrize("kind", ["mp4", "matroska", "avi"])
def test_frames_are_spread_evenly_and_the_sound_keeps_its_pitch(kind):
    decoded = video.decode(encoded(10, kind), 4)
    assert shades(decoded) == pytest.approx([32, 96, 160, 224], abs=18)
    assert (decoded.is_damaged, decoded.is_cut) == (False, False)
    assert np.abs(np.fft.rfft(decoded.samples[RATE : 2 * RATE])).argmax() == 440
    higher = video.decode(encoded(1, kind, pitch=3000), 4).samples
    low, high = (
        sound_features(samples, 6)[:, :BANDS].mean(axis=0).argmax() for samples in (decoded.samples, higher)
    )
    assert high > low + 10


@pytest.mark.parametrize("kind", ["mp4", "matroska", "avi"])
def test_a_title_that_is_not_utf_8_does_no_harm(kind):
    content = encoded(2, kind, title="######")
    assert b"######" in content
    decoded = video.decode(content.replace(b"######", "下雨天".encode("gbk")), 4)
    assert (len(decoded.frames), decoded.is_damaged) == (4, False)


def test_frames_are_spread_by_time_and_a_cover_is_passed_over():
    with av.open(content := io.BytesIO(), "w", format="matroska") as file:
        cover, film = (file.add_stream("mpeg4", rate=25, width=side, height=side) for side in (16, 64))
        file.mux([*cover.encode(av.VideoFrame(16, 16, "yuv420p")), *cover.encode()])
        for tick in [*range(50), *range(50, 501, 25)]:
            frame = av.VideoFrame.from_ndarray(np.full((64, 64, 3), tick // 2, np.uint8))
            frame.pts = tick
            file.mux(film.encode(frame))
        file.mux(film.encode())
    decoded = video.decode(content.getvalue(), 4)
    assert shades(decoded) == pytest.approx([31, 94, 156, 219], abs=15)
    assert not decoded.is_damaged


@pytest.mark.parametrize("kind", ["matroska", "avi"])
def test_a_file_that_is_cut_off_is_read_so_far_and_called_damaged(kind):
    whole = encoded(10, kind)
    decoded = video.decode(whole[: len(whole) // 2], 2)
    assert (len(decoded.frames), decoded.is_damaged) == (2, True)


def test_only_the_first_minute_of_a_long_clip_is_read():
    decoded = video.decode(encoded(240, rate=1), 2)
    assert decoded.is_cut
    assert max(shades(decoded)) < 64
    assert len(decoded.samples) <= 60 * RATE


def test_a_phones_portrait_clip_is_turned_upright():
    content = bytearray(encoded(1, pitch=0))
    matrix = content.index(b"tkhd") + 44
    content[matrix : matrix + 20] = np.array([0, 2**16, 0, -(2**16), 0], ">i4").tobytes()
    assert video.decode(bytes(content), 1).frames[0].size == (48, 64)


def test_a_playlist_opens_no_other_file_and_huge_frames_are_not_decoded(monkeypatch):
    Path("other.mp4").write_bytes(encoded(1))
    assert video.decode(b"ffconcat version 1.0\nfile other.mp4\n", 2).frames == []
    monkeypatch.setattr(video, "MAX_PIXELS", 1000)
    assert video.decode(encoded(1), 2).frames == []


def test_damage_never_raises():
    draw, outcomes = random.Random(0), set()
    for whole in (encoded(2), encoded(2, "matroska"), encoded(2, "avi")):
        for _ in range(40):
            content = bytearray(whole[: draw.choice([len(whole), draw.randrange(len(whole))])])
            for place in draw.sample(range(len(content)), min(len(content), 30)):
                content[place] = draw.randrange(256)
            decoded = video.decode(bytes(content), 3)
            assert np.isfinite(sound_features(decoded.samples, 6)).all()
            outcomes.add((bool(decoded.frames), decoded.is_damaged))
    assert outcomes >= {(True, True), (False, True)}


@pytest.mark.slow
def test_odd_clips_are_counted_and_each_file_is_decoded_only_in_the_first_run(bench, monkeypatch):
    pytest.importorskip("torch", reason="tox -e newest tries PyAV without it")

    whole = encoded(4, "avi")
    media = {"a": encoded(1), "silent": encoded(1, pitch=0), "long": encoded(70, rate=1), "junk": b"text"}
    media["broken"] = whole[: len(whole) * 2 // 3]
    rows = pd.DataFrame({"user_id": 1, "video": list(media) * 8, "tags": list(media) * 8})
    corpus, settings = Corpus(posts=rows, media=media), settings_of("v2ht", epochs=1)
    first = socialbench.run("hashtag", "v2ht", corpus, settings=settings)
    counted = {name: count for name, count in first.counts.items() if name.startswith("videos")}
    assert counted == {
        "videos": 5,
        "videos_silent": 1,
        "videos_cut": 1,
        "videos_unreadable": 1,
        "videos_damaged": 1,
    }
    monkeypatch.setattr(video, "decode", None)
    assert socialbench.run("hashtag", "v2ht", corpus, settings=settings, force=True).metrics == first.metrics
