"""Regression fixtures: every number of a few samples, kept in a file and replayed."""

import json
from itertools import zip_longest
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from synnet.engine.plan import Floats
from synnet.engine.state import State
from synnet.errors import InvalidValueError, number
from synnet.network import Network, network_of
from synnet.network.rows import as_samples, encode_samples
from synnet.support.files import PathLike, write_atomically
from synnet.support.json_shapes import checked
from synnet.testing.sample_numbers import (
    SAMPLES,
    TOLERANCE,
    SampleNumbers,
    batches_of,
    differs,
    side_by_side,
)

__tracebackhide__ = True

FORMAT = "synnet trace 1"
ROWS = list[list[float]]
SHAPE = {"format": str, "X": ROWS, "Y": ROWS, "numbers": list[tuple[str, list[float]]]}


def record_trace(
    net: Network, X: ArrayLike, Y: ArrayLike, path: PathLike, *, samples: int = SAMPLES
) -> None:
    """Write every number of training on `samples` rows or batches, in order, to a JSON file.

    The network is left as it was.
    """
    reader = _reader(net)
    X, Y = as_samples(reader.plan, *encode_samples(net, X, Y))
    run, used = _trace(reader, samples, X, Y), samples * reader.plan.batch_size
    X, Y = X[:used], Y[:used]
    if not np.isfinite(run).all():
        raise InvalidValueError("training diverges on these rows; lower the rate or scale X")
    numbers = zip(_names(reader), run.T.tolist(), strict=True)
    lines = ",\n".join(map(json.JSONEncoder(ensure_ascii=False).encode, numbers))
    head = f'"format": "{FORMAT}",\n"X": {X.tolist()},\n"Y": {Y.tolist()}'
    write_atomically(path, f'{{{head},\n"numbers": [\n{lines}\n]}}\n'.encode())


def assert_matches_trace(net: Network, path: PathLike, *, tolerance: float = TOLERANCE) -> None:
    """Fail unless training on the recorded rows gives the recorded numbers. `net` is unchanged."""
    reader, tolerance = _reader(net), number("tolerance", tolerance, 0)
    X, Y, names, recorded = _read(path)
    for now, then in zip_longest(_names(reader), names, fillvalue="end"):
        if now != then:
            raise AssertionError(
                f"The wiring is not that of {path}: it has the {then} where the network has "
                f"the {now}."
            )
    run = _trace(reader, len(recorded) - 1, *as_samples(reader.plan, X, Y))
    if len(wrong := np.argwhere(differs(run, recorded, tolerance))):
        row, place = wrong[0].tolist()
        step = "sample" if reader.plan.batch_size == 1 else "batch"
        when = f"on {step} {row - 1}" if row else "before any training (is the seed the same?)"
        entry = reader.entry(place, network_of(net).notation)
        values = {
            "now": entry.sign * run[row, place],
            "recorded": entry.sign * recorded[row, place],
        }
        raise AssertionError(
            f"The {entry} is the first number that differs from {path}, {when}:\n"
            f"{side_by_side(values)}\nIf the change is meant, call record_trace again."
        )


def _reader(net: Network) -> SampleNumbers:
    if network_of(net).recurrent:
        raise InvalidValueError(
            "a trace takes plain rows, and this network has delays. To pin its rule, save it "
            "after some training, and compare with assert_networks_close"
        )
    return SampleNumbers(network_of(net).plan())


def _names(reader: SampleNumbers) -> list[str]:
    return [str(reader.entry(place)) for place in range(len(reader.numbers))]


def _trace(reader: SampleNumbers, count: int, X: Floats, Y: Floats) -> Floats:
    """Return a row for the start, which has only weights and thresholds, and one a batch."""
    before, batches = State(reader.plan), batches_of(reader.plan, count, X, Y)
    try:
        start = np.where(reader.is_parameter, reader.read(), 0)
        return np.array([start, *map(reader.train_on, batches)])
    finally:
        before.restore()


def _read(path: PathLike) -> tuple[Floats, Floats, list[str], Floats]:
    try:
        trace = checked("a trace", json.loads(Path(path).read_bytes()), SHAPE)
        X, Y = np.array(trace["X"]), np.array(trace["Y"])
        names = [name for name, _ in trace["numbers"]]
        recorded = np.array([values for _, values in trace["numbers"]]).T
        if trace["format"] == FORMAT and len(recorded) > 1 and recorded.shape[1:] == (len(names),):
            return X, Y, names, recorded
    except OSError as error:
        raise InvalidValueError(
            f"cannot read {path}: {error.strerror}. record_trace(net, X, Y, path) makes a trace"
        ) from None
    except (ValueError, RecursionError):
        pass
    raise InvalidValueError(f"{path} is damaged, or was not written by record_trace")
