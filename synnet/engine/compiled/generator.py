"""The draws of NumPy's PCG64, inside the compiled loops.

Calling NumPy for each one takes longer, and dropout needs one for every neuron.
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
    state = [cgutils.alloca_once_value(b, word) for word in (high, low)]
    states = [cgutils.alloca_once_value(b, ir.VectorType(INT, width)(None)) for _ in state]

    def fill(wanted: Any) -> None:
        for lane in range(width):
            with b.if_then(cgutils.is_not_null(b, b.and_(wanted, INT(1 << lane)))):
                words = _advance(b, b.load(state[0]), b.load(state[1]), increment)
                for word, now, vector in zip(words, state, states, strict=True):
                    b.store(word, now)
                    b.store(b.insert_element(b.load(vector), word, INT(lane)), vector)

    with b.if_else(b.icmp_unsigned("==", lanes, every := INT(2**width - 1))) as (full, partly):
        with full:  # the usual case, which LLVM makes a straight line of
            fill(every)
        with partly:
            fill(lanes)
    for name, word in zip(GENERATOR, state, strict=False):
        cursor.store(name, places[name], 1, b.bitcast(b.load(word), DOUBLE))
    return _fractions(b, *map(b.load, states))


def _advance(b: Any, high: Any, low: Any, increment: Any) -> tuple[Any, Any]:
    """Return state * MULTIPLIER + increment. The high word comes last, so the next waits less."""
    most = b.add(b.mul(b.zext(low, WIDE), WIDE(MULTIPLIER)), increment)
    high = b.add(b.trunc(b.lshr(most, WIDE(64)), INT), b.mul(high, INT(MULTIPLIER % WORD)))
    return high, b.trunc(most, INT)


def _fractions(b: Any, high: Any, low: Any) -> Any:
    """Return the number in [0, 1) that each lane's state stands for."""
    ints, floats = high.type, ir.VectorType(DOUBLE, high.type.count)
    folded, turn = b.xor(high, low), b.lshr(high, ints(58))
    rotated = b.or_(b.lshr(folded, turn), b.shl(folded, b.and_(b.sub(ints(None), turn), ints(63))))
    # Its first 53 bits, as the last bits of two floats, since AVX2 cannot convert such integers.
    first, rest = b.lshr(rotated, ints(32)), b.and_(b.lshr(rotated, ints(11)), ints(2**21 - 1))
    coarse, fine = (
        b.bitcast(b.or_(part, b.bitcast(floats(base), ints)), floats)
        for part, base in ((first, 2.0**20), (rest, 0.5))
    )
    return b.fadd(b.fsub(coarse, floats(2.0**20 + 0.5)), fine)
