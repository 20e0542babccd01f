"""Paths, and the spots along them where a number fits.

A path is a chain of cubic Béziers: a start, then three points for each. A point is x + yj.
"""

import cmath
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

type Points = NDArray[np.complex128]
type Spot = list[float]  # x, y, and the clockwise angle in degrees

HALF_HEIGHT = 4.4  # of a number
CLEARANCE = 1.6  # between a number and the middle of another line
CIRCLE = 0.5523  # how far a Bézier's handles reach, to make a quarter of a unit circle
_ALONG = np.linspace(0.1, 0.9, 33)
_OUTLINE = np.array([x + y * 1j for x in np.linspace(-1, 1, 9) for y in (-1, 0, 1)])


def segment(start: complex, end: complex, heading: complex | None = None) -> list[complex]:
    """Return the three points of a straight line, or of an S that starts and ends on `heading`."""
    step = end - start
    pull = step / 3 if heading is None else heading * (step / heading).real * 0.45
    return [start + pull, end - pull, end]


def polyline(*points: complex) -> list[complex]:
    path = [points[0]]
    for point in points[1:]:
        path += segment(path[-1], point)
    return path


def capsule(centre: complex, radius: float, reach: float = 0.0, turn: complex = 1) -> list[complex]:
    """Return a circle, drawn out by `reach` to either side and then turned."""
    path = [complex(reach, -radius)]
    for end in 1, -1:
        for start in -1j * end, end:
            bend = 1 + CIRCLE * 1j, 1j + CIRCLE, 1j
            path += [end * reach + radius * start * point for point in bend]
        if reach:
            path += segment(path[-1], path[-1] - 2 * end * reach)
    return [centre + turn * point for point in path]


def rounded_corners(points: Sequence[complex], radius: float) -> list[complex]:
    """Return a path through the points that cuts each corner."""
    path = [points[0]]
    for before, corner, after in zip(points, points[1:], points[2:], strict=False):
        start, end = (
            corner + (p - corner) * min(0.5, radius / abs(p - corner)) for p in (before, after)
        )
        path += [*segment(path[-1], start), (start + corner) / 2, (end + corner) / 2, end]
    return path + segment(path[-1], points[-1])


def along(curve: Sequence[complex], t: Any) -> tuple[Any, Any]:
    """Return the points and the unit headings of one Bézier, at `t` from 0 to 1, or at several."""
    a, b, c, d = curve
    s = 1 - t
    points = s**3 * a + 3 * s * t * (s * b + t * c) + t**3 * d
    headings = s * s * (b - a) + 2 * s * t * (c - b) + t * t * (d - c)
    return points, headings / abs(headings)


def pose(curve: Sequence[complex], t: float) -> Spot:
    """Return the point and the heading of one Bézier, at one `t`."""
    point, heading = along(curve, t)
    return rounded(point.real, point.imag, math.degrees(cmath.phase(heading)))


def find_spots(
    curves: Sequence[Sequence[complex]],
    wanted: Sequence[bool],
    width: float,
    level: bool,
    ideal: float,
    overlap: bool = False,
    avoid: Sequence[complex] = (),
) -> list[Spot | None]:
    """Find a spot on each wanted curve, near `ideal`, clear of the other curves and numbers.

    The curves span one gap between columns. A number of that `width` lies along its curve, unless
    `level`. With `overlap`, one that finds no clear spot may lie across other curves. None
    comes near the points in `avoid`.
    """
    spots: list[Spot | None] = [None] * len(curves)
    half = complex(width / 2 + 1.5, HALF_HEIGHT)
    outline = _OUTLINE.real * half.real + 1j * _OUTLINE.imag * half.imag
    lines = np.array([along(curve, np.linspace(0, 1, 48))[0] for curve in curves])
    taken = (np.array(avoid, complex)[:, None] + 5 * _OUTLINE).ravel()
    for clear in (True, False) if overlap else (True,):
        for i in [i for i, spot in enumerate(spots) if wanted[i] and not spot]:
            centres, turns = along(curves[i], _ALONG)
            turns = np.ones_like(turns) if level else np.where(turns.real < 0, -turns, turns)
            others = np.delete(lines, i, axis=0).ravel()
            room = np.minimum(abs(centres - curves[i][0]), abs(centres - curves[i][3]))
            crossed = _covered(centres, turns, half, others, CLEARANCE)
            free = (room > half.real + 6) & (_covered(centres, turns, half, taken, 1) == 0)
            if len(good := np.flatnonzero(free & (crossed == 0) if clear else free)):
                k = good[np.argmin(crossed[good] + abs(_ALONG[good] - ideal))]
                taken = np.append(taken, centres[k] + turns[k] * outline)
                spots[i] = rounded(centres[k].real, centres[k].imag, np.angle(turns[k], deg=True))
    return spots


def _covered(
    centres: Points, turns: Points, half: complex, points: Points, margin: float
) -> NDArray[np.int64]:
    """Count the points that a number would cover, at each of its possible places."""
    local = (points - centres[:, None]) * turns.conjugate()[:, None]
    inside = (abs(local.real) < half.real + margin) & (abs(local.imag) < half.imag + margin)
    return np.asarray(inside.sum(axis=1))


def pair(point: complex) -> list[float]:
    return rounded(point.real, point.imag)


def rounded(*numbers: float) -> list[float]:
    return [round(float(number), 2) + 0.0 for number in numbers]
