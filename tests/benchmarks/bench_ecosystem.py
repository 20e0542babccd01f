"""Time saving, loading and ONNX export as networks grow, and a sweep on one core and on all."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import synnet
from synnet.interop import to_onnx

SIZES = [4, 8, 3], [64, 32, 10], [784, 128, 10], [784, 1280, 10]
SWEEPS = "iris", "spirals --hidden 8 16 32 16,16 --rate 0.003 0.01 0.03 --seeds 10"


def best_of(count, job, *arguments):
    times = []
    for _ in range(count):
        started = time.perf_counter()
        job(*arguments)
        times.append(time.perf_counter() - started)
    return min(times)


def files(path):
    print(f"{'network':>12} {'MB':>7} {'save s':>8} {'load s':>8} {'ONNX s':>8}")
    for sizes in SIZES:
        net = synnet.Network(sizes, seed=0)
        jobs = (synnet.save, net, path), (synnet.load, path), (to_onnx, net)
        seconds = "".join(f" {best_of(3, *job):8.3f}" for job in jobs)
        print(f"{'-'.join(map(str, sizes)):>12} {path.stat().st_size / 1e6:7.2f}{seconds}")


def sweep(folder, options):
    command = [sys.executable, "-m", "synnet", "sweep", *options.split()]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        files(Path(folder) / "net.json")
        for options in SWEEPS:
            one, every = (best_of(2, sweep, folder, options + jobs) for jobs in (" --jobs 1", ""))
            print(f"synnet sweep {options}: {one:.1f} s on one core, {every:.1f} s on all")
