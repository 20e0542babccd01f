"""The draws of NumPy's PCG64, inside the compiled loops.

Calling NumPy for each one would take twice as long, and dropout needs one for every neuron.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils

from synnet.engine.compiled.cursor import Cursor
from synnet.engine.compiled.layout import FLOAT_HEADER, GENERATOR
from synnet.engine.compiled.vectors import DOUBLE, INT
from synnet.engine.plan import Floats

MULTIPLIER = 0x2360ED051FC65DA44385DF649FCCF645
WORD, WIDE = 2**64, ir.IntType(128)


@contextmanager
def lent(rng: np.random.Generator, floats: Floats) -> Iterator[None]:
    """Keep the generator's state in the packed floats for the length of this block."""
    state: Any = rng.bit_generator.state
    words, numbers = floats[: len(GENERATOR)].view(np.uint64), state["state"]
    words[:] = [*divmod(numbers["state"], WORD), *divmod(numbers["inc"], WORD)]
    try:
        yield
    finally:
        numbers["state"] = int(words[0]) * WORD + int(words[1])
        rng.bit_generator.state = state


def draw(cursor: Cursor, lanes: Any, width: int) -> Any:
    """Return a vector with the next `rng.random()` in each lane that `lanes` has a bit for."""
    b, places = cursor.builder, {name: INT(FLOAT_HEADER.index(name)) for name in GENERATOR}
    high, low, *step = (b.bitcast(cursor.load(*place), INT) for place in places.items())
    increment = b.or_(b.shl(b.zext(step[0], WIDE), WIDE(64)), b.zext(step[1], WIDE))
    kind = ir.VectorType(DOUBLE, width)
    *state, numbers = (cgutils.alloca_once_value(b, value) for value in (high, low, kind(None)))

    def fill(wanted: Any) -> None:
        for lane in range(width):
            with b.if_then(cgutils.is_not_null(b, b.and_(wanted, INT(1 << lane)))):
                number = b.sitofp(_next_53_bits(b, state, increment), DOUBLE)
                b.store(b.insert_element(b.load(numbers), number, INT(lane)), numbers)

    with b.if_else(b.icmp_unsigned("==", lanes, every := INT(2**width - 1))) as (full, partly):
        with full:  # the usual case, which LLVM makes a straight line of
            fill(every)
        with partly:
            fill(lanes)
    for name, word in zip(GENERATOR, state, strict=False):
        cursor.store(name, places[name], 1, b.bitcast(b.load(word), DOUBLE))
    return b.fmul(b.load(numbers), kind(2.0**-53))


def _next_53_bits(b: Any, state: list[Any], increment: Any) -> Any:
    # state * MULTIPLIER + increment, with the high word's share last: the next draw waits less.
    high, low = map(b.load, state)
    most = b.add(b.mul(b.zext(low, WIDE), WIDE(MULTIPLIER)), increment)
    high = b.add(b.trunc(b.lshr(most, WIDE(64)), INT), b.mul(high, INT(MULTIPLIER % WORD)))
    low = b.trunc(most, INT)
    b.store(high, state[0])
    b.store(low, state[1])
    folded, turn = b.xor(high, low), b.lshr(high, INT(58))
    rotated = b.or_(b.lshr(folded, turn), b.shl(folded, b.and_(b.neg(turn), INT(63))))
    return b.lshr(rotated, INT(11))
