"""Time each command and public call on a small and a large input, and print Markdown tables.

python tests/benchmarks/bench_calls.py [commands calls interrupt]

These are wall times, as a user waits for them, with the compiled engine already in its cache.
"""

import copy
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

import synnet
from synnet import Network, Stepper, testing

COMMANDS = [
    "train {table} --out model.json",
    "predict model.json {table}",
    "export model.json model.svg",
    "step {table}",
    "view {table} --no-browser",
]
CALLS = {
    "Network(sizes)": lambda net, X, Y: Network([len(layer) for layer in net.layers]),
    "feed_forward": lambda net, X, Y: net.feed_forward(X[0]),
    "train": lambda net, X, Y: net.train(X[0], Y[0]),
    "predict, 1 row": lambda net, X, Y: net.predict(X[:1]),
    "predict, 1,000 rows": lambda net, X, Y: net.predict(X),
    "evaluate, 1,000 rows": lambda net, X, Y: net.evaluate(X, Y),
    "fit, 1,000 samples": lambda net, X, Y: net.fit(X, Y, 1),
    "copy": lambda net, X, Y: copy.deepcopy(net),
    "get_weights": lambda net, X, Y: net.layers[1].get_weights(),
    "to_networkx": lambda net, X, Y: net.to_networkx(),
    "to_networkx and back": lambda net, X, Y: Network.from_networkx(net.to_networkx()),
    "save": lambda net, X, Y: synnet.save(net, "net.json"),
    "load": lambda net, X, Y: synnet.load("net.json"),
    "export to ONNX": lambda net, X, Y: synnet.export(net, "net.onnx"),
    "Stepper(net, X, Y)": Stepper,
    "worked_solution": lambda net, X, Y: Stepper(net, X, Y).worked_solution(),
    "export a lesson": lambda net, X, Y: synnet.export(Stepper(net, X, Y), "lesson.html"),
    "diagnose": synnet.diagnose,
    "check_gradients": lambda net, X, Y: testing.check_gradients(net, X[0], Y[0]),
    "first_divergence": lambda net, X, Y: testing.first_divergence(synnet.Neuron, net),
    "record_trace": lambda net, X, Y: testing.record_trace(net, X, Y, "trace.json"),
}


def seconds(job, *arguments):
    started = time.perf_counter()
    job(*arguments)
    return time.perf_counter() - started


def table(headings, rows):
    print(f"\n| {' | '.join(headings)} |\n|---{'|---:' * (len(headings) - 1)}|")
    for name, *values in rows:
        cells = [f"{float(f'{value:.2g}'):,g}" for value in values]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


def problem(*sizes):
    rng = np.random.default_rng(0)
    net = Network(sizes, rate=0.05, seed=0)
    return net, rng.random((1000, sizes[0])), rng.random((1000, sizes[-1]))


def run(line):
    """Run a command to its end; or a server until it prints its address."""
    command = [sys.executable, "-m", "synnet", *line.split()]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        if line.startswith("view"):
            assert process.stdout.readline()
            process.kill()
        else:
            process.communicate(b"step\n")
            assert process.returncode == 0


def commands():
    synnet.data.table("iris").to_csv("iris.csv", index=False)
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(100_000, 30)).round(4))
    frame[29] = np.where(frame[0] * frame[1] > frame[2], "yes", "no")
    frame.add_prefix("c").to_csv("large.csv", index=False)
    times = [
        [seconds(run, line.format(table=name)) for line in COMMANDS]
        for name in ("iris.csv", "large.csv")
    ]
    names = [f"`synnet {line.split()[0]}`" for line in COMMANDS]
    table(["Seconds", "Iris", "100,000 rows, 30 columns"], zip(names, *times, strict=True))


def calls():
    shapes, columns = [(3, 7, 1), (64, 32, 10), (784, 128, 10)], []
    for sizes in shapes[:1] + shapes:  # the first round pays for the imports
        arguments = problem(*sizes)
        Path("trace.json").unlink(missing_ok=True)
        columns.append([1000 * seconds(call, *arguments) for call in CALLS.values()])
    headings = ["Milliseconds", *("-".join(map(str, sizes)) for sizes in shapes)]
    table(headings, zip(CALLS, *columns[1:], strict=True))


def interrupt():
    def wait(sizes):
        net, X, Y = problem(*sizes)
        threading.Timer(1.5, os.kill, [os.getpid(), signal.SIGINT]).start()
        started = time.perf_counter()
        with suppress(KeyboardInterrupt):
            net.fit(X, Y, 10**9, progress=False)
        return 1000 * (time.perf_counter() - started - 1.5)

    shapes = (3, 7, 1), (784, 128, 10)
    rows = [("-".join(map(str, sizes)), max(map(wait, [sizes] * 3))) for sizes in shapes]
    table(["Network", "Milliseconds from Ctrl-C until fit has stopped"], rows)


if __name__ == "__main__":
    Network([1, 1]).fit([0], [0], 1, engine="compiled")
    parts = {part.__name__: part for part in (commands, calls, interrupt)}
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name in sys.argv[1:] or parts:
            parts[name]()
