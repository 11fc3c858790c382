"""Pale fills under dark text. No picture needs them to be understood."""

from functools import lru_cache
from hashlib import sha256
from math import cos, radians, sin

import numpy as np

INK = "#1e2533"
MUTED = "#5f6b7e"
LINE = "#c3cad6"
PANEL = "#eef1f5"
DEVIATION = "#b3261e"

# Lightness and chroma, which double as a second way to tell neighbouring hues apart.
_TONES = ((0.92, 0.055), (0.86, 0.085), (0.80, 0.095))
_GOLDEN_ANGLE = 137.5
_OKLAB_TO_CONES = np.array([[1, 0.3963, 0.2158], [1, -0.1056, -0.0639], [1, -0.0895, -1.2915]])
_CONES_TO_RGB = np.array(
    [[4.0767, -3.3077, 0.2310], [-1.2684, 2.6098, -0.3413], [-0.0042, -0.7034, 1.7076]]
)


@lru_cache(maxsize=4096)
def activity_colour(activity: str, *, darker: bool = False) -> str:
    """It depends on the name alone, so it is the same in every picture, of every log."""
    hue, tone, *_ = sha256(activity.encode(errors="replace")).digest()
    lightness, chroma = _TONES[tone % len(_TONES)]
    return _oklch(lightness - 0.25 * darker, chroma, hue * 360 / 256)


def class_colour(number: int) -> str:
    """For the equivalence classes of one skeleton: each is far in hue from those before it."""
    return _oklch(0.94, 0.045, 250 + number * _GOLDEN_ANGLE)


def _oklch(lightness: float, chroma: float, hue: float) -> str:
    """From Ottosson's Oklab space, in which equal lightness looks equal."""
    oklab = [lightness, chroma * cos(radians(hue)), chroma * sin(radians(hue))]
    linear = np.clip(_CONES_TO_RGB @ (_OKLAB_TO_CONES @ oklab) ** 3, 0, 1)
    return "#" + bytes(round(255 * channel ** (1 / 2.2)) for channel in linear).hex()
