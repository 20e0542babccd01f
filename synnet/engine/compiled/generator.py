"""The draws of NumPy's PCG64, inside the compiled loops.

Calling NumPy for each one would take twice as long, and dropout needs one for every neuron.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from llvmlite import ir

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


def draw(cursor: Cursor) -> Any:
    """Return what `rng.random()` would."""
    b = cursor.builder
    places = {name: INT(FLOAT_HEADER.index(name)) for name in GENERATOR}
    high, low, *step = (b.bitcast(cursor.load(*place), INT) for place in places.items())
    increment = b.or_(b.shl(b.zext(step[0], WIDE), WIDE(64)), b.zext(step[1], WIDE))

    # state * MULTIPLIER + increment, with the high word's share last: the next draw waits less.
    most = b.add(b.mul(b.zext(low, WIDE), WIDE(MULTIPLIER)), increment)
    high = b.add(b.trunc(b.lshr(most, WIDE(64)), INT), b.mul(high, INT(MULTIPLIER % WORD)))
    low = b.trunc(most, INT)
    for name, word in ("state_high", high), ("state_low", low):
        cursor.store(name, places[name], 1, b.bitcast(word, DOUBLE))

    folded, turn = b.xor(high, low), b.lshr(high, INT(58))
    rotated = b.or_(b.lshr(folded, turn), b.shl(folded, b.and_(b.neg(turn), INT(63))))
    return b.fmul(b.sitofp(b.lshr(rotated, INT(11)), DOUBLE), DOUBLE(2.0**-53))
