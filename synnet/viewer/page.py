"""The front end as one piece of text, which needs no further request."""

import re
from base64 import b64encode
from importlib.resources import files

# Nothing can be loaded from elsewhere, and no inline script or handler runs.
POLICY = "default-src 'none'; script-src data:; style-src 'unsafe-inline'; img-src data:"
IMPORT = re.compile(r'from "\./(\w+\.js)"')


def read(name: str) -> str:
    return (files(__package__) / "static" / name).read_text("utf-8")


def module(name: str) -> str:
    """Return a module in which each import holds the imported module itself, as a data URL."""
    source = IMPORT.sub(lambda found: f'from "{_url(found[1])}"', read(name))
    return f"{source}//# sourceURL=synnet/{name}\n"


def _url(name: str) -> str:
    return f"data:text/javascript;base64,{b64encode(module(name).encode()).decode()}"


def page(entry: str, recording: bytes = b"", policy: str = POLICY) -> str:
    """Return a whole page that runs the module `entry`."""
    parts = {"policy": policy, "script": _url(entry), "recording": b64encode(recording).decode()}
    return read("page.html").format(style=read("style.css"), **parts)
