"""The live view. docs/viewer.md is the manual.

The page in static/ sends a command, and shows the frame that comes back. session.py and moving.py
run the commands on an experiment (experiment.py, with address.py as its plain form), and frame.py
describes it, with results.py, maps.py, curves.py, stage.py, health.py and inspector.py.
server.py, widget.py and replay.py are the three ways to carry frames to the page.
"""

import sys
from typing import TYPE_CHECKING, Any

from synnet.support.extras import require

if TYPE_CHECKING:
    from synnet.viewer.widget import View


def view(
    thing: Any = None,
    X: Any = None,
    Y: Any = None,
    *,
    port: int = 0,
    browser: bool = True,
    **options: Any,
) -> "View | None":
    """Watch and steer learning: as a widget in a notebook, or else in the browser until Ctrl-C.

    Give a network with X and Y, a Stepper, a Model with its table, a table, a link or nothing.
    A table takes the options of `Model.train`, and all but a Stepper and a link take `shuffle`.
    `port` and `browser` are as for `synnet view`, and do nothing in a notebook.
    """
    from synnet.viewer.experiment import Experiment
    from synnet.viewer.session import Session

    experiment = Experiment.of(thing, X, Y, **options)
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if hasattr(shell, "kernel"):
        require("anywidget", "notebook")
        from synnet.viewer.widget import View

        return View(experiment, shell, own_stepper=experiment.stepper is thing)
    from synnet.viewer.server import serve

    serve(Session(experiment), port, browser)
    return None
