"""Tables whose inputs are the pixels of an image, and the built-in ones. This needs NumPy alone."""

import gzip
from collections.abc import Sequence
from dataclasses import replace
from importlib.resources import files
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from synnet.data.columns import Column, Number
from synnet.data.encoding import Encoding
from synnet.data.files.spelling import LARGEST
from synnet.data.messages import TableError
from synnet.errors import InvalidValueError
from synnet.network.convolution import Image, Shape

IMAGES = {"bars": Image(6, 6), "digits": Image(8, 8)}


def _pixel_names(name: str) -> list[str]:
    return [f"r{row}_c{column}" for row, column in IMAGES[name].shape.cells()]


def bars() -> dict[str, NDArray[Any]]:
    """Return 300 noisy images of a bar of three pixels, or of a cross of two bars, anywhere."""
    rng = np.random.Generator(np.random.PCG64(0))
    images = 0.3 * rng.random((300, 6, 6))
    shapes = np.resize(["horizontal", "vertical", "cross"], len(images))
    centres = 1 + (4 * rng.random((len(images), 2))).astype(int)
    for image, shape, (row, column) in zip(images, shapes, centres, strict=True):
        ink = np.zeros((6, 6))
        if shape != "vertical":
            ink[row, column - 1 : column + 2] = 0.7
        if shape != "horizontal":
            ink[row - 1 : row + 2, column] = 0.7
        image += ink
    pixels = images.reshape(len(images), -1).T.round(2)
    return dict(zip(_pixel_names("bars"), pixels, strict=True)) | {"shape": shapes}


def digits() -> dict[str, NDArray[Any]]:
    """Return the handwritten digits of E. Alpaydin and C. Kaynak. Their file has the licence."""
    lines = gzip.decompress((files(__package__) / "digits.csv.gz").read_bytes()).splitlines()
    columns = np.loadtxt(lines, dtype=np.int64, delimiter=",", unpack=True)
    return dict(zip([*_pixel_names("digits"), "digit"], columns, strict=True))


def image_shape(given: Any, built_in: str, inputs: Sequence[str]) -> Shape | None:
    """Return the shape of the image that the columns `inputs` make up, if they do."""
    if given is None:
        whole_image = built_in in IMAGES and [*inputs] == _pixel_names(built_in)
        return IMAGES[built_in].shape if whole_image else None
    if not isinstance(given, Image):
        raise InvalidValueError(f"image must be an Image, such as Image(8, 8), not {given!r:.60}")
    if (shape := given.shape).neurons != len(inputs):
        raise TableError(
            f"{given} has {shape.neurons:,} pixels, but there are {len(inputs):,} input columns"
        )
    return shape


def as_image(encoding: Encoding, shape: Shape | None) -> Encoding:
    """Put all pixels on one scale from 0 to 1, so that a filter sees the same ink everywhere."""
    if shape is None:
        return encoding
    for pixel in encoding.inputs:
        if not isinstance(pixel, Number) or pixel.high == LARGEST:
            raise TableError(f"the pixel {pixel.name!r} must hold numbers", column=pixel.name)
    pixels = cast(list[Number], encoding.inputs)
    low, high = min(pixel.low for pixel in pixels), max(pixel.high for pixel in pixels)
    scale = high - low or 1.0
    alike: list[Column] = [
        replace(pixel, centre=low, scale=scale, low=low, high=high, marks_gaps=False)
        for pixel in pixels
    ]
    return replace(encoding, inputs=alike, image=[shape.channels, *shape.size])
