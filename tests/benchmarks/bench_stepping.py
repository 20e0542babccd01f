"""How long the debugger makes you wait, deep into a run, and how much it remembers.

python -m tests.benchmarks.bench_stepping [moves explanations]
"""

import gc
import sys
import time
import tracemalloc

import numpy as np

from synnet import Conv, Image, MaxPool, Network, Stepper, diagnose
from synnet.stepping import Explanation, sign_changes
from tests.stepping.swish_and_oja import Oja, Swish


def timed(action, *arguments):
    started = time.process_time()  # CPU time, which other programs disturb least
    action(*arguments)
    return time.process_time() - started


def report(what, seconds):
    scale, unit = (1e6, "µs") if np.median(seconds) < 1e-3 / 4 else (1e3, "ms")
    median, high, worst = np.percentile(seconds, [50, 99, 100]) * scale
    print(f"  {what:<22} median {median:8.1f} {unit}   99% {high:8.1f}   worst {worst:8.1f}")


def fresh(sizes, rows, **options):
    rng = np.random.default_rng(0)
    net = Network(sizes, rate=0.05, dropout=0.1, seed=0, **options)
    return Stepper(net, rng.random((rows, sizes[0])), rng.random((rows, sizes[-1])))


def measure(sizes, rows, samples, repeats):
    print(f"{'-'.join(map(str, sizes))}, {samples:,} samples into a run on {rows} rows")
    stepper = fresh(sizes, rows)
    stepper.net.copy().fit(stepper.X, stepper.Y, 1, engine="compiled")  # load the engine first
    print(f"  {'getting there':<22} {timed(stepper.step_sample, samples):.2f} s")
    gc.collect()
    end, rng = stepper.position, np.random.default_rng(1)
    report("step", [timed(stepper.step) for _ in range(repeats)])
    stepper.seek(end + repeats // 2)
    report("back", [timed(stepper.back) for _ in range(repeats)])
    report("explain", [stepper.step() and timed(lambda: str(stepper.explain())) for _ in range(20)])
    report("seek", [timed(stepper.seek, int(to)) for to in rng.integers(end, size=repeats // 5)])
    stepper.seek(end)
    report("run for 30 ms", [timed(lambda: stepper.run(seconds=0.03)) for _ in range(10)])
    stepper.watch(("i0", "h1_0"))
    report("a new watch's table", [timed(lambda: stepper.watches)])
    report("diagnose", [timed(diagnose, stepper.net, stepper.X, stepper.Y)])
    start, seconds = stepper.position, timed(stepper.run, sign_changes("i0", "h1_0"), None, 0.5)
    print(f"  {'run to a breakpoint':<22} {(stepper.position - start) / seconds:,.0f} steps/s")

    stepper = fresh(sizes, rows)
    tracemalloc.start()
    stepper.step_sample(samples)
    held, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    print(f"  {'history':<22} {held / 1e6:.0f} MB, at most {peak / 1e6:.0f} MB")


def moves():
    measure([3, 7, 1], rows=100, samples=10_000_000, repeats=2000)
    measure([784, 128, 10], rows=1000, samples=10_000, repeats=100)
    print("3-7-1, with other rules")
    for kind in "batches", "Adam", "swish gate", "Oja's rule":
        stepper = fresh([3, 7, 1], 100, **KINDS[kind][1])
        report(f"step, {kind}", [timed(stepper.step) for _ in range(2000)])


DENSE, CONV = [784, 128, 10], [Image(28, 28), Conv(8, 3), MaxPool(2), 10]
KINDS = {
    "classic": (DENSE, {}),
    "batches": (DENSE, {"batch_size": 2}),
    "Adam": (DENSE, {"optimizer": "adam"}),
    "Adam, batches": (DENSE, {"optimizer": "adam", "batch_size": 2}),
    "convolution": (CONV, {}),
    "convolution, Adam": (CONV, {"optimizer": "adam"}),
    "recurrent": ([28, 32, 10], {"recurrent": True}),
    "recurrent, Adam": ([28, 32, 10], {"recurrent": True, "optimizer": "adam"}),
    "swish gate": (DENSE, {"gate": Swish}),
    "Oja's rule": (DENSE, {"neuron_type": Oja}),
}
PHASES = "forward", "backward", "update"


def explanations():
    """Time `explain` with its text, and with its HTML, each on steps that were never explained."""
    print("Milliseconds to explain a step as text (as HTML): the median of the slowest layer")
    print(f"  {'':<18}{''.join(f'{phase:>13}' for phase in PHASES)}")
    for kind, (layers, options) in KINDS.items():
        net = Network(layers, rate=0.01, seed=0, **options)
        X = np.random.default_rng(0).random((2, 28, 28) if net.recurrent else (2, 784))
        stepper = Stepper(net, X, np.eye(10)[:2], engine="objects")
        stepper.step_sample()
        text, html = slowest_layers(stepper)
        cells = [f"{text[p]:.1f} ({html[p]:.1f})" if p in text else "" for p in PHASES]
        print(f"  {kind:<18}{''.join(f'{cell:>13}' for cell in cells)}", flush=True)


def slowest_layers(stepper):
    """Go through a sample, timing the first steps of each layer as text and as HTML in turn."""
    shows = {str: {}, Explanation._repr_html_: {}}
    while stepper.samples < 2:
        event = stepper.step()
        if event.time in (None, 14):
            stepper.explain()  # the first of its kind reads the source
            for show in [*shows] * 3:
                event = stepper.step()
                taken = timed(lambda: show(stepper.explain()))  # noqa: B023
                shows[show].setdefault((event.phase, event.neuron[0]), []).append(taken)
        stepper.step_layer()
    for seconds in shows.values():
        medians = sorted((np.median(times), phase) for (phase, _), times in seconds.items())
        yield {phase: 1000 * median for median, phase in medians}


if __name__ == "__main__":
    parts = {part.__name__: part for part in (moves, explanations)}
    for name in sys.argv[1:] or parts:
        parts[name]()
