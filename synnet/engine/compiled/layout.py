"""Where everything lives in the two packed arrays. pack.py makes them; the handles read them.

    floats   FLOAT_HEADER | blocks of neurons' fields | jumps | WEIGHT_ROWS | signals
    ints     INT_HEADER   | blocks of neurons' RECORD | the lists that those two point to

A block has a row of BLOCK entries for each field. A neuron's slot is the index of its entry in the
first row, and is the same in both arrays. The neurons of a group sit side by side, with their
weights interleaved, so that one vector instruction serves them all.
A neuron's flag is -1.0 when set, since vectors pick their lanes by sign.
"""

from enum import Enum

BLOCK = 16
QUAD = 4  # floats in the shortest vector
LINE = 8  # floats in a cache line
FIRST_SLOT = 32  # after the longer header


class Kind(Enum):
    """The kinds of group, each with its number in a record and the width of its vectors."""

    FROZEN = 0, 1  # a lone neuron with a frozen synapse
    ALONE = 1, 1
    MIXED_4 = 2, QUAD  # neurons that are wired in different ways, but do not feed each other
    MIXED_8 = 3, 2 * QUAD
    ALIKE_4 = 4, QUAD  # neurons with the same sources and dests
    ALIKE_8 = 5, 2 * QUAD
    ALIKE_16 = 6, BLOCK

    def __init__(self, number: int, width: int) -> None:
        self.number, self.width = number, width


ALIKE = (Kind.ALONE, Kind.ALIKE_4, Kind.ALIKE_8, Kind.ALIKE_16)  # from narrow to wide
MIXED = (Kind.MIXED_4, Kind.MIXED_8)

# The generator's 128-bit numbers lie among the floats as two words of bits each. So do the jumps:
# for each droppable quad and for one more, the lanes' high words and then their low ones.
GENERATOR = [f"{name}_{w}" for name in ("state", "increment", "jump") for w in ("high", "low")]
# The numbers in `Settings`. They are spelled out here, where the cache sees any change of place.
RATES = ("rate", "momentum", "weight_decay")
FLOAT_HEADER = (*GENERATOR, *RATES)
PACKED_FIELDS = ("packed_target", "packed_noted")  # which only lanes.py and signals.py use
LISTS = (
    "inputs", "outputs", "active", "active_backward", "groups", "groups_backward",
    "droppable", "droppable_quads",
)  # fmt: skip
INT_HEADER = (
    "synapses", "loss", "jumps", *(f"{name}_{part}" for name in LISTS for part in ("at", "count")),
)  # fmt: skip
RECORD = (
    "kind", "width", "size", "is_output", "gate", "droppable",
    "weights",  # the place of the first incoming weight; the next is `width` further on
    "in_at", "in_count",  # a list of the sources' slots
    "out_at", "out_count",  # a list of triples: dest's slot, lane 0's place, the step to lane 1's
    "padded_in_at", "padded_in_count", "padded_out_at", "padded_out_count",
)  # fmt: skip
# A mixed group has its lanes' lists in two padded tables too. Row n has the far slot of each lane's
# nth synapse and, going out, each one's place.
PADDED_COLUMNS = {"in": 1, "out": 2}
WEIGHT_ROWS = ("weight", "prev_weight", "frozen")
