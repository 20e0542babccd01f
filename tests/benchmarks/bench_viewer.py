"""Time the page in a real Chromium, against `synnet view` in a process of its own.

python -m tests.benchmarks.bench_viewer

A time runs from the click to the first paint after the page has changed.
"""

import statistics
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2]))

from tests.viewer.browsing import chromium, press

BIG = """
import numpy as np, synnet
rng = np.random.default_rng(0)
X, Y = rng.random((1000, 784)), np.eye(10)[rng.integers(0, 10, 1000)]
session = Session(Experiment.of(synnet.Network([784, 128, 10], rate=0.05, seed=0), X, Y))
"""
CASES = {
    "2-4-1": "session = Session(Experiment.of(None))",
    "2-8-8-1": "session = Session(Experiment.of('spirals', hidden=[8, 8]))",
    "digits, 4 filters": "session = Session(Experiment.of('digits'))",
    "parity, 8 time steps": "session = Session(Experiment.of('parity'))",
    "784-128-10": BIG,
}
SERVE = """
from synnet.viewer.experiment import Experiment
from synnet.viewer.server import serve
from synnet.viewer.session import Session
{}
serve(session, browser=False)
"""

# Click a button, and wait for the paint after a change that meets the selector.
TIME_A_CLICK = """async ([label, selector]) => {
  const app = document.querySelector("#synnet").shadowRoot.querySelector(".app");
  const button = [...app.querySelectorAll("button")].find((b) => b.textContent === label);
  const changed = new Promise((done) => new MutationObserver((_, observer) => {
    if (app.querySelector(selector)) observer.disconnect(), done();
  }).observe(app, { attributeFilter: ["data-position"] }));
  const started = performance.now();
  button.click();
  await changed;
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  return performance.now() - started;
}"""
COUNT_PAINTS = """async (seconds) => {
  const app = document.querySelector("#synnet").shadowRoot.querySelector(".app");
  const seen = new Set(), end = performance.now() + 1000 * seconds;
  while (performance.now() < end) {
    await new Promise(requestAnimationFrame);
    seen.add(app.dataset.position);
  }
  return (seen.size - 1) / seconds;
}"""


@contextmanager
def server(code):
    command = [sys.executable, "-c", SERVE.format(code)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().split()[-1]
        finally:
            process.terminate()


def spread(times):
    return f"{statistics.median(times):.0f} ms (worst {max(times):.0f})"


def measure(page):
    def clicks(label, count):
        for _ in range(count):
            time.sleep(0.1)
            yield page.evaluate(TIME_A_CLICK, [label, ".working h2"])

    page.wait_for_timeout(1000)  # for the engine, which the first frame compiles
    step, back = spread([*clicks("Step", 30)]), spread([*clicks("Back", 20)])
    page.get_by_label("Speed").fill("7")
    rates, pauses = [], []
    for _ in range(5):
        press(page, "Play")
        rates.append(page.evaluate(COUNT_PAINTS, 2))
        pauses.append(page.evaluate(TIME_A_CLICK, ["Pause", ".working .lines"]))
    epoch = int(page.locator(".readout .epoch b").inner_text().replace(",", ""))
    return step, back, f"{statistics.median(rates):.0f}", f"{epoch / 10:,.0f}", spread(pauses)


print("| Network | Step | Back | Updates a second | Epochs a second | Pause |")
print("|---|---|---|---|---|---|")
with chromium() as browser:
    for name, code in CASES.items():
        with server(code) as url:
            page = browser.new_page(viewport={"width": 1280, "height": 720})
            page.goto(url)
            page.wait_for_selector("[data-position]")
            print("|", " | ".join([name, *measure(page)]), "|", flush=True)
            page.close()
