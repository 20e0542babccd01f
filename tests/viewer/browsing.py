"""A real server and a real Chromium, for the tests, the benchmark and the docs' screenshot."""

import json
import shutil
import threading
from contextlib import contextmanager

from synnet import export
from synnet.stepping import loss_below, on_neuron
from synnet.viewer.experiment import Experiment
from synnet.viewer.frame import TERMS
from synnet.viewer.server import Server
from synnet.viewer.session import Session

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "chrome"])), None)
QUIET = "--disable-background-networking --disable-component-update --disable-sync --disable-quic"


@contextmanager
def serving(*arguments, **options):
    """Serve `synnet.view(*arguments, **options)` from a thread."""
    server = Server(Session(Experiment.of(*arguments, **options)))
    thread = threading.Thread(target=server.run)
    thread.start()
    try:
        yield server
    finally:
        server.uvicorn.should_exit = True
        thread.join()


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET.split())


def part(page, *names):
    """Find a neuron, or a synapse by its two ends."""
    key = json.dumps(names[0] if len(names) == 1 else names, separators=",:", ensure_ascii=False)
    return page.locator(f"[data-part={json.dumps(key, ensure_ascii=False)}]")


def type_in(page, label, text):
    box = page.get_by_label(label, exact=True).and_(page.locator("input[type=text]"))
    box.select_text()
    box.press_sequentially(text)
    box.press("Enter")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def tab(page, name):
    page.get_by_role("tab", name=name).click()


def reaches(page, position):
    """Wait for the slow parts too: while they catch up, the page redraws and neurons fire."""
    page.locator(f'.app[data-position="{position}"]:not([data-stale])').wait_for()


def download(page, label, folder):
    page.locator(".menu summary").click()
    with page.expect_download() as started:
        press(page, label)
    started.value.save_as(path := folder / started.value.suggested_filename)
    return path


def check_working(page, twin):
    """Compare the page's last result with the number that the acting neuron really has."""
    reaches(page, twin.position)
    event = twin.event
    tab(page, "Working")
    assert page.locator(".working h2").inner_text().startswith(f"{event.neuron} {event.action}")
    real = event.after.output if event.phase == "forward" else event.after.threshold
    shown = page.locator(".working .result b").all_inner_texts()
    numbers = [float(text.replace("−", "-").replace("·10", "e")) for text in shown]
    assert len(numbers) == len(twin.explain(terms=TERMS).lines)
    assert float(f"{real:.4g}") in numbers[-2:]  # a sample's last step ends with its loss


def tour(page, twin, folder):
    """Step, go back, scrub, edit, hit a breakpoint and download, on the page and on its twin."""
    for button, move in [("Step", twin.step)] * 6 + [("Back", twin.back)] * 2:
        press(page, button)
        move()
        check_working(page, twin)

    tab(page, "Settings")
    type_in(page, "Stop at a loss below", "0.01")
    page.get_by_label("Speed").fill("7")
    press(page, "Play")
    twin.run(loss_below(0.01))
    check_working(page, twin)
    assert page.locator(".readout .training b").inner_text() == f"{twin.losses[-1]:.4g}"
    assert page.locator(".message").inner_text().startswith("Breakpoint: an epoch's mean loss")

    track = page.locator(".timeline .track")
    box, span = track.bounding_box(), int(track.get_attribute("aria-valuemax"))
    y = box["height"] / 2
    start, end = ({"x": share * box["width"], "y": y} for share in (0.7, 0.25))
    track.drag_to(track, source_position=start, target_position=end)
    near = [f'.track[aria-valuenow="{span // 4 + off}"]' for off in range(-2, 3)]
    page.locator(", ".join(near)).wait_for()
    twin.seek_epoch(int(track.get_attribute("aria-valuenow")))
    check_working(page, twin)

    part(page, "i0", "h1_0").dispatch_event("click")
    weight = page.get_by_role("textbox", name="weight", exact=True)
    assert weight.input_value() == f"{twin.net['i0', 'h1_0'].weight:.6g}"
    type_in(page, "weight", "-2.5")
    twin.net["i0", "h1_0"].weight = -2.5
    page.locator(".edited li").wait_for()

    part(page, "o0").click()
    page.get_by_label("trains").check()
    press(page, "Play")
    twin.run(on_neuron("o0", "backward"))
    check_working(page, twin)

    export(twin, expected := folder / "expected.svg")
    assert download(page, "Diagram, SVG", folder).read_bytes() == expected.read_bytes()
