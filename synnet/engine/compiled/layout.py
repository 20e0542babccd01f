"""Where everything lives in the two packed arrays. pack.py writes them; the handles read them.

    floats   FLOAT_HEADER | blocks of neurons' fields | weights | prev_weights | frozen flags
    ints     INT_HEADER   | blocks of neurons' RECORD | the lists that those two point to

A block has a row of BLOCK entries for each field. A neuron's slot is the index of its entry in the
first row, and is the same in both arrays. Neurons that are wired alike form a group: they sit side
by side, with their weights interleaved, so that one vector instruction serves them all.
"""

WIDTHS = (4, 8, 16)  # of the groups' vectors; a neuron with no like neighbour has width 1
BLOCK = WIDTHS[-1]
LINE = 8  # floats in a cache line
FIRST_SLOT = 16  # after the longer header

FLOAT_HEADER = ("next_double", "rng_state", "rate", "momentum", "weight_decay")
LISTS = ("inputs", "outputs", "active", "droppable", "groups", "groups_backward")
INT_HEADER = ("synapses", "loss", *(f"{name}_{part}" for name in LISTS for part in ("at", "count")))
RECORD = (
    "width", "size", "lane", "is_output", "gate", "any_frozen",
    "weights",  # the place of the first incoming weight; the next is `width` further on
    "in_at", "in_count",  # a list of the sources' slots
    "out_at", "out_count",  # a list of triples: dest's slot, lane 0's place, the step to lane 1's
)  # fmt: skip
WEIGHT_ROWS = ("weight", "prev_weight", "frozen")
