"""Turn users' numbers into arrays that the loops can trust, or say what is wrong with them."""

import re
from collections.abc import Mapping, Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from synnet.engine.plan import Floats, Plan
from synnet.errors import Advice, InvalidValueError, number
from synnet.network.pairings import check_training
from synnet.rule.gates import Softmax
from synnet.rule.neuron import Neuron

Columns = int | Sequence[Neuron]  # how many there are, or the neuron that each is for


class Encoded(np.ndarray[Any, Any]):
    """Rows that a model has encoded. Slices keep the mark, so that no model encodes them again."""

    __array_priority__ = 1.0  # so does np.vstack

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if return_scalar else array.view(Encoded)


def model_of(thing: Any) -> Any:
    """Return a `Model` itself, or the one that a stepper was given, or else None."""
    return thing if hasattr(thing, "encode_inputs") else getattr(thing, "model", None)


def encode_inputs(thing: Any, X: Any) -> Any:
    """Return X for the network of `thing`. A model encodes it; a network takes it as it is."""
    if model := model_of(thing):
        return model.encode_inputs(X)
    if "table" in getattr(thing, "net", thing).metadata and _labels(X) is not None:
        raise InvalidValueError(
            "this network takes a table's numbers scaled. To give it the table itself, "
            "use synnet.Model(net)"
        )
    return X


def encode_samples(thing: Any, X: Any, Y: Any) -> tuple[Any, Any]:
    """Like `encode_inputs`, with the targets. For a model, X may be a table that holds them."""
    if model := model_of(thing):
        return model.encode(X, Y)  # type: ignore[no-any-return]
    if Y is None:
        raise InvalidValueError(
            "give a network with X and Y, each a list of rows, or a Model with its table"
        )
    return encode_inputs(thing, X), Y


def encode_row(thing: Any, x: Any) -> Any:
    """Like `encode_inputs`, for one sample."""
    return encode_inputs(thing, _one_row(x))[0] if model_of(thing) else encode_inputs(thing, x)


def encode_target(thing: Any, target: Any) -> Any:
    """Return one sample's target for the network of `thing`."""
    return model.encode_targets(_one_row(target))[0] if (model := model_of(thing)) else target


def _one_row(row: Any) -> Any:
    """Return one sample as a table of one row."""
    nested = isinstance(row, list | tuple) and any(isinstance(cell, list | tuple) for cell in row)
    if not nested and getattr(row, "ndim", 1) < 2:
        return row[None] if isinstance(row, np.ndarray) else [row]
    if len(row) != 1:
        raise InvalidValueError(f"this takes one sample, not {len(row):,} rows")
    return row


def as_rows(data: Any, columns: Columns, what: str = "X") -> Floats:
    """Return `data` as finite rows of floats. A flat list will do for one column."""
    refuse_masked(data, what)
    if not hasattr(data, "to_frame") and (picked := by_name(data, columns, what)):
        parts = [as_rows(column, 1, f"{what}[{name!r}]") for name, column in picked.items()]
        if len({*map(len, parts)}) > 1:
            raise InvalidValueError(f"the columns of {what} differ in length")
        return np.hstack(parts)
    width = columns if isinstance(columns, int) else len(columns)
    kinds = {*map(type, data)} if isinstance(data, list | tuple) else ()
    if any(hasattr(kind, "keys") or hasattr(kind, "mask") for kind in kinds):
        return _row_by_row(data, columns, what)  # NumPy would drop the rows' names and masks
    try:
        rows = np.asarray(data)
    except ValueError:  # rows of several lengths
        rows = np.fromiter(data, dtype=object)
    if rows.ndim == 0:
        raise InvalidValueError(f"{what} must be a list of rows of numbers, not {data!r:.60}")
    if rows.ndim > 2 and not isinstance(columns, int):
        raise InvalidValueError(
            f"{what} has the shape {rows.shape}, but must be (rows, {width}), each row a flat "
            "list. Flatten images with reshape(len(X), -1). Sequences need a network "
            "with delays"
        )
    if len(rows) == 0:
        raise InvalidValueError(f"{what} holds no data")
    if rows.dtype.kind in "biuf" and (rows.shape[1:] or (1,)) == (width,):
        rows = np.ascontiguousarray(rows, dtype=np.float64).reshape(len(rows), width)
        with np.errstate(all="ignore"):
            if np.isfinite(rows.sum()):  # one quick pass; if it fails, find the culprit below
                return rows
    elif rows.dtype.kind in "US":  # NumPy has made text of the numbers too
        rows = np.asarray(data, dtype=object)
    return _row_by_row(rows, columns, what)


def _row_by_row(rows: Any, columns: Columns, what: str) -> Floats:
    return np.array([as_row(row, columns, f"row {i} of {what}") for i, row in enumerate(rows)])


def as_row(data: Any, columns: Columns, what: str) -> Floats:
    """Return one sample as finite floats. A bare number will do for one."""
    refuse_masked(data, what)
    if picked := by_name(data, columns, what):
        data = [*picked.values()]
    width = columns if isinstance(columns, int) else len(columns)
    row = np.array(data, dtype=object, ndmin=1)
    if row.ndim > 1:
        raise InvalidValueError(f"{what} must be a flat list of numbers, not of shape {row.shape}")
    if len(row) != width:
        hint = "; give a list of rows, such as [[0, 1]]" if isinstance(data, Real) else ""
        raise InvalidValueError(f"{what} has length {len(row)}, but must have length {width}{hint}")
    values = [value.item() if isinstance(value, np.generic) else value for value in row]
    return np.array([number(f"column {i} in {what}", value) for i, value in enumerate(values)])


def refuse_masked(data: object, what: str) -> None:
    """Refuse a masked array that hides values, since NumPy would hand them over as data."""
    if isinstance(data, np.ndarray) and hasattr(data, "mask") and np.ma.is_masked(data):
        raise InvalidValueError(
            f"{what} has masked values; leave those rows out, or fill them with .filled(value)"
        )


def _labels(data: Any) -> list[Any] | None:
    """Return the labels of a table's columns, or of one row's values."""
    if isinstance(data, np.ndarray | np.void):
        return data.dtype.names and [*data.dtype.names]  # type: ignore[return-value]
    if hasattr(data, "columns"):
        return [*data.columns]
    return [*data.keys()] if hasattr(data, "keys") else None


def by_name(data: Any, columns: Columns, what: str) -> dict[str, Any] | None:
    """Return each neuron's part of `data`, or None if either side has no names to match."""
    if isinstance(columns, int) or (labels := _labels(data)) is None:
        return None
    names, own = [neuron.name for neuron in columns], {str(label): label for label in labels}
    if not (missing := [name for name in names if name not in own]):
        if len(own) < len(labels):
            raise InvalidValueError(f"{what} has two columns with the same name")
        return {name: data[own[name]] for name in names}
    unnamed = missing == names and all(re.fullmatch(r"[io]\d+|i_f\d+_.*", name) for name in names)
    numbered = all(isinstance(label, Integral) for label in labels)
    if (unnamed or numbered) and not isinstance(data, Mapping):
        return None
    raise InvalidValueError(
        f"{what} has no column {missing[0]!r} for the neuron of that name; it has "
        f"{', '.join(own):.200}. Rename the columns, or give an array, which is taken in order"
    )


def as_samples(
    plan: Plan, X: ArrayLike, Y: ArrayLike, names: Sequence[str] = "XY"
) -> tuple[Floats, Floats]:
    """Return inputs and targets that the network of `plan` can train on."""
    plan.refuse_delays()
    inputs = as_rows(X, plan.inputs, names[0])
    targets = as_targets(plan, Y, names[1])
    if len(inputs) != len(targets):
        raise InvalidValueError(
            f"{names[0]} has {len(inputs)} rows, but {names[1]} has {len(targets)}"
        )
    check_targets(plan, targets)
    return inputs, targets


def as_targets(plan: Plan, Y: Any, what: str = "Y") -> Floats:
    """Return a row of targets for each sample. For softmax outputs, Y may hold class numbers."""
    count = len(plan.outputs)
    if count == 1 or not isinstance(plan.outputs[0].gate, Softmax) or not _is_one_column(Y):
        return as_rows(Y, plan.outputs, what)
    classes = as_rows(Y, 1, what).ravel()
    for row in np.flatnonzero(~np.isin(classes, range(count)))[:1]:
        raise InvalidValueError(
            f"row {row} of {what} is {classes[row]:g}, but a class number is a whole number "
            f"from 0 to {count - 1}"
        )
    return np.asarray(classes[:, None] == np.arange(count), np.float64)


def as_target(plan: Plan, target: Any) -> Floats:
    """Like `as_targets`, for one sample."""
    if isinstance(target, Real) and isinstance(plan.outputs[0].gate, Softmax):
        return as_targets(plan, [target], "the target")[0]  # type: ignore[no-any-return]
    return as_row(target, plan.outputs, "the target")


def _is_one_column(data: Any) -> bool:
    try:
        return np.shape(data)[1:] in ((), (1,)) and np.asarray(data).dtype.kind in "biuf"
    except ValueError:  # rows of several lengths
        return False


def check_targets(plan: Plan, targets: Floats) -> None:
    """Refuse targets that the output gates can never reach."""
    check_training(plan)
    if isinstance(plan.outputs[0].gate, Softmax):
        totals = targets.sum(axis=1)
        for row in np.flatnonzero(abs(totals - 1) > 1e-6)[:1]:
            raise InvalidValueError(
                f"softmax chooses one class, so a row's targets must add up to 1, but row {row} "
                f"adds up to {totals[row]:g}",
                Advice("For several labels a row", "output_gate", ("sigmoid",)),
            )
    ends = zip(targets.min(axis=0).tolist(), targets.max(axis=0).tolist(), strict=True)
    for neuron, (least, most) in zip(plan.outputs, ends, strict=True):
        low, high = neuron.gate.bounds
        slack = 1e-9  # min-max scaling can round to just past an end
        if least < low - slack or most > high + slack:
            raise InvalidValueError(
                f"output {neuron.name} can never reach the target "
                f"{most if most > high + slack else least:.10g}: its {neuron.gate.name} gate gives "
                f"{low:g} to {high:g}. Scale the targets into that range",
                Advice("To keep them as they are", "output_gate", ("linear",)),
            )
