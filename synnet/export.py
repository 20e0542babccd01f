"""Writing a network, a model, a stepper or a history to a file. The suffix picks the format."""

import inspect
from collections.abc import Callable
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from synnet.errors import InvalidValueError
from synnet.files import PathLike, check_writable, write_atomically

# A writer takes the thing and its own options, and returns bytes. It is imported on first use.
WRITERS = {
    ".svg": "synnet.diagram.pictures:to_svg",
    ".png": "synnet.diagram.pictures:to_png",
    ".pdf": "synnet.diagram.pictures:to_pdf",
    ".tex": "synnet.diagram.tikz:to_tikz",
    ".dot": "synnet.diagram.graphs:to_dot",
    ".mmd": "synnet.diagram.graphs:to_mermaid",
    ".graphml": "synnet.diagram.graphs:to_graphml",
    ".gexf": "synnet.diagram.graphs:to_gexf",
    ".onnx": "synnet.export:_to_onnx",
}


def check_path(path: PathLike) -> str:
    """Return the suffix of a path that can be written, or refuse it. Call this before a long job."""
    suffix = Path(path).suffix.lower()
    if suffix not in WRITERS:
        raise InvalidValueError(
            f"cannot tell a format from the name {path}; end it with one of {', '.join(WRITERS)}"
        )
    check_writable(path)
    return suffix


def export(thing: Any, path: PathLike, **options: Any) -> None:
    """Write `thing` in the format that the suffix names. A failure leaves an old file as it was."""
    suffix = check_path(path)
    writer = resolve_name(WRITERS[suffix])
    _check_options(writer, suffix, options)
    write_atomically(path, writer(thing, **options))


def _check_options(writer: Callable[..., Any], suffix: str, options: dict[str, Any]) -> None:
    spec = inspect.getfullargspec(writer)
    for name in options:
        if not spec.varkw and name not in spec.kwonlyargs:  # one that takes any checks its own
            known = " and ".join(spec.kwonlyargs) or "none"
            raise InvalidValueError(f"{suffix} files take no option {name!r}; they take {known}")


def _to_onnx(thing: Any) -> bytes:
    from synnet.diagram.scene import network_of
    from synnet.interop.onnx import to_onnx

    return to_onnx(network_of(thing))
