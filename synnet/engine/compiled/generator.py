"""The draws of NumPy's PCG64, inside the compiled loops.

Calling NumPy for each one takes longer, and dropout needs one for every neuron. Those need not wait
for each other: a draw multiplies the 128-bit state by M and adds a constant, so k draws move it
(1 + M + ... + M ** (k - 1)) times as far as the first one does. That factor is their "jump".
"""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import accumulate
from typing import Any

import numpy as np
from llvmlite import ir
from numpy.typing import NDArray

from synnet.engine.compiled.cursor import ZERO, Cursor
from synnet.engine.compiled.layout import FLOAT_HEADER
from synnet.engine.compiled.vectors import DOUBLE, INDEX, INT, spread
from synnet.engine.plan import Floats

MULTIPLIER = 0x2360ED051FC65DA44385DF649FCCF645
WORD, WIDE = 2**64, ir.IntType(128)


def jumps(count: int) -> NDArray[np.uint64]:
    """Return the high and the low word of the jumps for 0 to `count` draws."""
    every = accumulate(range(count), lambda jump, _: (jump * MULTIPLIER + 1) % WORD**2, initial=0)
    return np.array([divmod(jump, WORD) for jump in every], np.uint64)


def word_places(name: str) -> list[int]:
    """Return where the header has the high and the low word of one of its 128-bit numbers."""
    return [FLOAT_HEADER.index(f"{name}_{word}") for word in ("high", "low")]


@contextmanager
def lent(rng: np.random.Generator, floats: Floats) -> Iterator[None]:
    """Keep the generator's state in the packed floats for the length of this block."""
    state: Any = rng.bit_generator.state
    words, numbers = floats.view(np.uint64), state["state"]
    for name, key in ("state", "state"), ("increment", "inc"):
        words[word_places(name)] = np.array(divmod(numbers[key], WORD), np.uint64)
    try:
        yield
    finally:
        high, low = words[word_places("state")].tolist()
        numbers["state"] = high * WORD + low
        rng.bit_generator.state = state


def draw(cursor: Cursor) -> Any:
    """Return the next `rng.random()`."""
    b = cursor.builder
    _store_state(cursor, state := _next_state(cursor))
    return b.extract_element(fractions(b, _scramble(b, *_in_lanes(b, state, 1))), ZERO)


def foresee(cursor: Cursor, jump_high: Any, jump_low: Any) -> Any:
    """Return the 64 random bits that each lane's jump leads to. The generator stays where it is."""
    b, width, state = cursor.builder, jump_low.type.count, _load(cursor, "state")
    move = _in_lanes(b, b.sub(_next_state(cursor), state), width)
    return _scramble(b, *_times_plus(b, [jump_high, jump_low], move, _in_lanes(b, state, width)))


def pass_rolls(cursor: Cursor) -> None:
    """Move the generator past the draws of one sample's rolls."""
    b, state = cursor.builder, _load(cursor, "state")
    move = b.mul(_load(cursor, "jump"), b.sub(_next_state(cursor), state))
    _store_state(cursor, b.add(state, move))


def fractions(b: Any, random_bits: Any) -> Any:
    """Return the number in [0, 1) that each lane's first 53 bits stand for."""
    ints, floats = random_bits.type, ir.VectorType(DOUBLE, random_bits.type.count)
    # As the last bits of two floats, since AVX2 cannot convert such integers.
    first, rest = b.lshr(random_bits, ints(32)), b.and_(random_bits, ints(2**32 - 2**11))
    coarse, fine = (
        b.bitcast(b.or_(part, b.bitcast(floats(base), ints)), floats)
        for part, base in ((first, 2.0**20), (rest, 2.0**-12))
    )
    return b.fadd(b.fsub(coarse, floats(2.0**20 + 2.0**-12)), fine)


def _load(cursor: Cursor, name: str) -> Any:
    b = cursor.builder
    high, low = (b.zext(b.bitcast(cursor.load(name, INT(i)), INT), WIDE) for i in word_places(name))
    return b.or_(b.shl(high, WIDE(64)), low)


def _next_state(cursor: Cursor) -> Any:
    b = cursor.builder
    return b.add(b.mul(_load(cursor, "state"), WIDE(MULTIPLIER)), _load(cursor, "increment"))


def _store_state(cursor: Cursor, state: Any) -> None:
    for place, word in zip(word_places("state"), _words(cursor.builder, state), strict=True):
        cursor.store("state", INT(place), 1, cursor.builder.bitcast(word, DOUBLE))


def _words(b: Any, number: Any) -> list[Any]:
    return [b.trunc(b.lshr(number, WIDE(64)), INT), b.trunc(number, INT)]


def _in_lanes(b: Any, number: Any, width: int) -> list[Any]:
    return [spread(b, word, width) for word in _words(b, number)]


def _scramble(b: Any, high: Any, low: Any) -> Any:
    """Return the random bits that each lane's state gives."""
    ints = high.type
    folded, turn = b.xor(high, low), b.lshr(high, ints(58))
    return b.or_(b.lshr(folded, turn), b.shl(folded, b.and_(b.sub(ints(None), turn), ints(63))))


def _times_plus(b: Any, x: list[Any], y: list[Any], z: list[Any]) -> list[Any]:
    """Return x * y + z in 128 bits, by long multiplication in the 32-bit digits of vectors."""
    ints = x[0].type
    digits = ir.VectorType(INDEX, 2 * ints.count)

    def upper(word: Any) -> Any:
        return b.lshr(word, ints(32))

    def lower(word: Any) -> Any:
        return b.and_(word, ints(2**32 - 1))

    def crosswise(p: Any, q: Any) -> Any:
        p, q = b.bitcast(p, digits), b.bitcast(q, digits)
        return b.mul(p, b.shuffle_vector(q, q, digits([i ^ 1 for i in range(digits.count)])))

    (x0, x1, x2), (y0, y1, y2) = ((lower(low), upper(low), lower(high)) for high, low in (x, y))
    first = b.add(b.mul(x0, y0), lower(z[1]))
    partial = b.add(b.add(b.mul(x1, y0), upper(z[1])), upper(first))
    second = b.add(b.mul(x0, y1), lower(partial))
    # The four products for the last digit carry nowhere, so they can share lanes.
    last = b.bitcast(b.add(crosswise(x[1], y[0]), crosswise(x[0], y[1])), ints)
    high = b.add(z[0], b.shl(b.add(last, upper(last)), ints(32)))
    for term in b.mul(x1, y1), b.mul(x0, y2), b.mul(x2, y0), upper(partial), upper(second):
        high = b.add(high, term)
    return [high, b.or_(b.shl(second, ints(32)), lower(first))]
