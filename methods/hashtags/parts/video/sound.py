"""Features of a stretch of sound: mel bands, and statistics of its prosody."""

from functools import cache

import numpy as np

from socialbench.core.arrays import Floats

RATE = 16_000
BANDS = 32
WIDTH = BANDS + 8
"""The mean log energy of each mel band; then the mean and spread of loudness, zero crossings, centroid and
flux.
"""

_WINDOW, _HOP, _FLOOR = 512, 256, 1e-6


def sound_features(samples: Floats, stretches: int) -> Floats:
    """Equal stretches by `WIDTH`. A short sound has fewer."""
    padded = np.pad(samples, (0, max(0, _WINDOW - len(samples))))
    windows = np.lib.stride_tricks.sliding_window_view(padded, _WINDOW)[::_HOP]
    power = np.abs(np.fft.rfft(windows * np.hanning(_WINDOW))) ** 2
    bands = np.log(power @ _mel_filters() + _FLOOR)
    prosody = np.column_stack(
        [
            np.log((windows**2).mean(axis=1) + _FLOOR),
            np.diff(np.signbit(windows), axis=1).mean(axis=1),
            power @ np.linspace(0, 1, power.shape[1]) / (power.sum(axis=1) + _FLOOR),
            np.abs(np.diff(bands, axis=0, prepend=bands[:1])).mean(axis=1),
        ]
    )
    parts = np.array_split(np.arange(len(windows)), min(stretches, len(windows)))
    rows = [[*bands[p].mean(axis=0), *prosody[p].mean(axis=0), *prosody[p].std(axis=0)] for p in parts]
    return np.array(rows, np.float32)


@cache
def _mel_filters() -> Floats:
    """Frequencies by bands: triangles, evenly spaced in mels."""
    mels = np.log1p(np.fft.rfftfreq(_WINDOW, 1 / RATE) / 700)
    step = mels[-1] / (BANDS + 1)
    return np.asarray(np.maximum(0, 1 - np.abs(mels[:, None] / step - np.arange(1, BANDS + 1))))
