"""Writing the site's folder."""

import gzip
import hashlib
import json
import re
import shutil
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from synnet.errors import InvalidValueError
from synnet.viewer.experiment import Experiment
from synnet.viewer.page import POLICY, page, read
from synnet.viewer.site import opening, packing, runtime
from synnet.viewer.site.packing import Files
from synnet.viewer.site.rules import STARTERS
from synnet.viewer.site.session import SiteSession

OFFLINE = "synnet-offline.js"  # a folder that has it holds a site
PART = re.compile(r"(python|synnet)-[0-9a-f]{12}")
MOST_NUMBERS = 2_000_000  # in a table, since every visitor loads it
NOTICE = f"""This folder holds other people's programs, without their tests, and partly compiled.

Pyodide {runtime.PYODIDE_VERSION}: Mozilla Public License 2.0. Source: github.com/pyodide/pyodide
CPython 3.14: Python Software Foundation License. Source: github.com/python/cpython
NumPy {runtime.NUMPY_VERSION}: BSD 3-Clause and others, which are in numpy.zip.
"""


def build(folder: Path, experiment: Experiment, say: Callable[[str], object] = print) -> None:
    """Write a site that opens on `experiment`. A failure leaves the folder as it was."""
    check_folder(folder)
    table = experiment.table
    if table and (count := table.X.size + table.held_X.size) > MOST_NUMBERS:
        raise InvalidValueError(
            f"the table has {count:,} numbers, and a site's limit is {MOST_NUMBERS:,}. "
            "Give it fewer rows or columns"
        )
    start = opening.to_json(experiment)
    runtime.find("node")
    pyodide, numpy = (runtime.fetch(pin, say) for pin in (runtime.PYODIDE, runtime.NUMPY))
    install(folder, site_files(start, packing.pyodide_files(pyodide), numpy))


def site_files(start: str, pyodide: Files, numpy: bytes) -> Files:
    session = SiteSession(opening.from_json(start))
    first = {theme: session.answer({"do": "look", "theme": theme}) for theme in ("light", "dark")}
    wheel_name, wheel = packing.wheel()
    python, bytecode = packing.precompiled(pyodide, numpy, wheel)
    python["NOTICE.txt"] = NOTICE.encode()
    own = {wheel_name: wheel, "bytecode.zip": bytecode, "opening.json": start.encode()}
    own |= {f"{name}.js": read(f"site_{name}.js").encode() for name in ("worker", "start")}
    # A folder is named after its content, so that no cache can mix two versions.
    parts = {f"python-{_digest(python)}": python, f"synnet-{_digest(own)}": own}
    files = {f"{part}/{name}": parts[part][name] for part in parts for name in parts[part]}
    python_folder, own_folder = parts
    built_in = {
        "first": first,
        "python": python_folder,
        "synnet": own_folder,
        "wheel": wheel_name,
        "offline": OFFLINE,
        "sheet": read("site.css"),
        "starters": STARTERS,
    }
    packed = gzip.compress(json.dumps(built_in).encode(), mtime=0)
    files["index.html"] = page("site.js", packed, f"{POLICY}; worker-src 'self'").encode()
    listing = {"version": _digest(files), "files": [*files]}
    files[OFFLINE] = f"const site = {json.dumps(listing)};\n\n{read('site_offline.js')}".encode()
    return files


def _digest(files: Files) -> str:
    return hashlib.sha256(b"".join(n.encode() + files[n] for n in sorted(files))).hexdigest()[:12]


def check_folder(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise InvalidValueError(f"{folder} is a file. Name the site's folder first, then the data")
    if not folder.resolve().parent.is_dir():
        raise InvalidValueError(f"cannot write {folder}: there is no folder {folder.parent}")
    shown = [path for path in folder.glob("*") if not path.name.startswith(".")]
    if shown and not (folder / OFFLINE).is_file():
        raise InvalidValueError(f"{folder} holds other files. Name a new folder, or an empty one")


def install(folder: Path, files: Files) -> None:
    """Put the files in place. Of an earlier site, only what synnet wrote is replaced."""
    folder = folder.resolve()
    is_new = not folder.exists()
    with TemporaryDirectory(prefix=".synnet-", dir=folder.parent if is_new else folder) as drafts:
        draft = Path(drafts, "site")
        for name, content in files.items():
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).write_bytes(content)
        if is_new:
            draft.rename(folder)
            return
        # The page comes last: until then, the old one finds all of its own files.
        names = sorted({name.partition("/")[0] for name in files}, key="index.html".__eq__)
        for name in names:
            if (folder / name).is_dir():
                (folder / name).rename(Path(drafts, name))
            (draft / name).replace(folder / name)
    for path in folder.iterdir():
        if PART.fullmatch(path.name) and path.name not in names:
            shutil.rmtree(path)
