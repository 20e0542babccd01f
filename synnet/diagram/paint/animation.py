"""A stepper's run as frames: one GIF, or a numbered picture each."""

import io
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_rgb
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D
from PIL import Image

from synnet.diagram.moments import each_epoch, each_step
from synnet.diagram.paint.canvas import cells_of, draw_shapes, literal, one_font_warning, own_style
from synnet.diagram.paint.footer import picture
from synnet.diagram.paint.marks import Marks, baseline
from synnet.diagram.paint.pictures import render
from synnet.diagram.scene import Scenery
from synnet.diagram.scene.labels import ANCHORS
from synnet.diagram.scene.schema import Scene, Words
from synnet.errors import InvalidValueError, number, whole

STEP_SECONDS, RUN_SECONDS, LAST_SECONDS = 2.0, 0.15, 3.0  # for which a frame stands
GIF_DPI, GIF_PIXELS = 120, 1400  # the latter along the longer side, unless dpi is given
SPACE = 0.32  # between two words, as a share of their size


def _run(stepper: Any, scenery: Scenery, epochs: int) -> Iterator[Scene]:
    for epoch in each_epoch(stepper, epochs):
        frame = scenery.of(stepper.net)
        loss = f"Mean loss {stepper.losses[epoch - 1]:.4g}" if epoch else "The start weights"
        frame["look"]["caption"] = f"After {epoch:,} of {epochs:,} epochs\n{loss}"
        yield frame


def _frames(
    stepper: Any, samples: int | None, epochs: int | None, options: dict[str, Any]
) -> list[tuple[Scene, Marks]]:
    """Return the frames, all of one size and on one scale."""
    if samples is not None and epochs is not None:
        raise InvalidValueError("give samples, to show every step, or epochs, but not both")
    scenery = Scenery.checked(options)
    if epochs is not None and scenery.x is None and scenery.show == "weights":
        scenery.show = "parameters"  # each epoch's last sample would flicker

    def record() -> list[Scene]:
        with stepper.excursion():
            if epochs is not None:
                return list(_run(stepper, scenery, whole("epochs", epochs, 1)))
            count = 1 if samples is None else samples
            return [scenery.of(stepper) for _ in each_step(stepper, scenery, count)]

    scenes = record()
    scales = [scene["look"]["synapse_scale"] for scene in scenes]
    if len(limits := {scale["limit"] for scale in scales if scale}) > 1:
        scenery.limit = max(limits)
        scenes = record()
    width = max(picture(scene).width for scene in scenes)
    frames = [(scene, picture(scene, width)) for scene in scenes]
    height = max(marks.height for _, marks in frames)
    for _, marks in frames:
        marks.height = height
    return frames


@one_font_warning()
def to_frames(
    stepper: Any,
    kind: str,
    *,
    samples: int | None = None,
    epochs: int | None = None,
    dpi: float | None = None,
    **options: Any,
) -> list[bytes]:
    """Return each frame as "svg", "png", "pdf" or "tex"."""
    return [render(*frame, kind, dpi) for frame in _frames(stepper, samples, epochs, options)]


@one_font_warning()
def to_gif(
    stepper: Any,
    *,
    samples: int | None = None,
    epochs: int | None = None,
    seconds: float | None = None,
    dpi: float | None = None,
    **options: Any,
) -> bytes:
    """Return a looping GIF, in which each frame stands for `seconds`."""
    if seconds is None:
        seconds = STEP_SECONDS if epochs is None else RUN_SECONDS
    seconds = number("seconds", seconds, 0.02, below=600)
    dpi = None if dpi is None else number("dpi", dpi, 30, below=600)
    frames = [marks for _, marks in _frames(stepper, samples, epochs, options)]
    inches = max(frames[0].inches)
    dpi = min(dpi or GIF_DPI, GIF_PIXELS * (2 if dpi else 1) / inches)
    _outline.cache_clear()  # so that each GIF warns of its own missing characters
    with own_style():
        first, *rest = (_bitmap(marks, dpi) for marks in frames)
    times = [1000 * seconds] * len(rest) + [1000 * max(seconds, LAST_SECONDS)]
    file = io.BytesIO()
    first.save(file, "gif", save_all=True, append_images=rest, duration=times, loop=0)
    return file.getvalue()


def _bitmap(marks: Marks, dpi: float) -> Image.Image:
    """Paint with no figure and no axes, which would take most of the time."""
    scale, (width, height) = marks.zoom * dpi / 72, (int(dpi * each) for each in marks.inches)
    renderer: Any = RendererAgg(width, height, dpi)  # type: ignore[no-untyped-call]
    image = Image.new("RGBA", (width, height), marks.theme.paper)
    for cells, *ends in map(cells_of, marks.images):
        start, end = np.round((np.array(ends) - marks.origin) * scale)
        size = max(int((end - start).real), 1), max(int((end - start).imag), 1)
        enlarged = Image.fromarray(cells).resize(size, Image.Resampling.NEAREST)
        image.paste(enlarged, (int(start.real), int(start.imag)))
    pixels = np.asarray(renderer.buffer_rgba())
    pixels[:] = image
    place = Affine2D().translate(-marks.origin.real, 0).scale(scale, -scale).translate(0, height)
    draw_shapes(renderer, marks.shapes, place, marks.zoom)
    _draw_words(renderer, marks.words, place)

    image = Image.fromarray(pixels).convert("RGB")
    image = image.quantize(255, Image.Quantize.FASTOCTREE)
    palette, paper = image.getpalette() or [], 3 * int(np.asarray(image)[0, 0])
    palette[paper : paper + 3] = bytes.fromhex(marks.theme.paper[1:])  # averaging has tinted it
    image.putpalette(palette)
    return image


def _draw_words(renderer: Any, lines: list[Words], place: Affine2D) -> None:
    """Draw each word as an outline. They recur from frame to frame, so that is much quicker."""
    pen = renderer.new_gc()
    pen.set_linewidth(0)
    pen.set_snap(False)
    for line in lines:
        at, size = baseline(line), line["size"]
        turned = Affine2D().scale(size, -size).rotate_deg(line["angle"]).translate(at.real, at.imag)
        outlines = [_outline(word, line["bold"]) for word in line["text"].split(" ")]
        x = -ANCHORS[line["anchor"]] * (sum(width + SPACE for _, width in outlines) - SPACE)
        for path, width in outlines:
            transform = Affine2D().translate(x, 0) + turned + place
            renderer.draw_path(pen, path, transform, to_rgb(line["color"]))
            x += width + SPACE


@lru_cache(maxsize=4096)
def _outline(word: str, bold: bool) -> tuple[Path, float]:
    """Return a word's letters at size 1, and their width. Measuring warns of missing ones."""
    family, size = literal(word)["fontfamily"], text_to_path.FONT_SCALE
    font = FontProperties(family=family, weight="bold" if bold else "normal", size=size)
    width = text_to_path.get_text_width_height_descent(word, font, ismath=False)[0]
    points, codes = text_to_path.get_text_path(font, word)
    return Path(np.reshape(points, (-1, 2)) / size, codes), width / size
