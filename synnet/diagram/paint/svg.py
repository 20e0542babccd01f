"""Painting as SVG."""

from html import escape

from synnet.diagram.paint.marks import Marks, baseline
from synnet.diagram.scene.schema import Image, Shape, Words
from synnet.diagram.text import FONT


def document(marks: Marks, title: str, about: str) -> str:
    width, height = (f"{72 * inches:.2f}pt" for inches in marks.inches)
    left = marks.origin.real
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" width="{width}" height="{height}"',
        f' viewBox="{left:g} 0 {marks.width:.2f} {marks.height:.2f}"',
        f' font-family="{FONT}, Helvetica, Arial, sans-serif"',
        ' stroke-linecap="round" stroke-linejoin="round">',
        f"<title>{escape(title)}</title><desc>{escape(about)}</desc>",
        f'<rect x="{left:g}" width="100%" height="100%" fill="{marks.theme.paper}"/>',
        *map(_image, marks.images),
        *map(_shape, marks.shapes),
        *map(_words, marks.words),
    ]
    return "\n".join([*lines, "</svg>\n"])


def _image(image: Image) -> str:
    (width, height), columns = image["cell"], image["columns"]
    cells = "".join(
        f'<rect x="{i % columns}" y="{i // columns}" width="1" height="1" fill="{fill}"/>'
        for i, fill in enumerate(image["fills"])
    )
    place = f"translate({image['x']:.2f},{image['y']:.2f}) scale({width:g},{height:g})"
    return f'<g transform="{place}" shape-rendering="crispEdges">{cells}</g>'


def _shape(shape: Shape) -> str:
    start, *rest = (f"{x:g},{y:g}" for x, y in shape["path"])
    style = f'fill="{shape["fill"] or "none"}"'
    if line := shape["stroke"]:
        style += f' stroke="{line["color"]}" stroke-width="{line["width"]:g}"'
        if line["dash"]:
            style += f' stroke-dasharray="{" ".join(f"{part:g}" for part in line["dash"])}"'
    return f'<path d="M{start} C{" ".join(rest)}" {style}/>'


def _words(words: Words) -> str:
    at, turn = baseline(words), f" rotate({words['angle']:g})" if words["angle"] else ""
    place = f"translate({at.real:.2f},{at.imag:.2f}){turn}"
    style = f'font-size="{words["size"]:g}" fill="{words["color"]}" text-anchor="{words["anchor"]}"'
    if words["bold"]:
        style += ' font-weight="bold"'
    return f'<text transform="{place}" {style} xml:space="preserve">{escape(words["text"])}</text>'
