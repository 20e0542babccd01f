"""Saved moments to replay from: dense near the present, evenly spread elsewhere, and bounded."""

from bisect import bisect_right, insort

from synnet.engine.loop import Course
from synnet.engine.machine import Machine

BUDGET = 40_000_000  # bytes, for the evenly spread checkpoints
FEWEST = 4  # of those, however large the network


class Checkpoint:
    """A machine's numbers, and the state of the epoch, at one moment."""

    __slots__ = ("_course", "_rewind", "machine")

    def __init__(self, machine: Machine, course: Course) -> None:
        self.machine, self._rewind, self._course = machine, machine.checkpoint(), course.copy()

    def restore(self, course: Course) -> Machine:
        """Return the machine, back at that moment. The objects follow after its `write_back`."""
        self._rewind()
        course.order[:], course.tally[:] = self._course.order, self._course.tally
        return self.machine


class Checkpoints:
    """Checkpoints by the number of samples finished.

    Multiples of `stride` are kept, and the stride doubles whenever they outgrow the budget. Any
    other is kept while the newest is near it, and the rounder its number in binary, the further
    that reaches. So a walk backward replays few samples for each step, on average.
    """

    def __init__(self) -> None:
        self.stride = 1
        self._saved: dict[int, tuple[Checkpoint, int]] = {}  # each with its size in bytes
        self._order: list[int] = []
        self._near: set[int] = set()
        self._bytes = 0  # of those that are not merely near

    def __contains__(self, sample: int) -> bool:
        return sample in self._saved

    def add(self, sample: int, checkpoint: Checkpoint, size: int) -> None:
        self._saved[sample] = checkpoint, size
        insort(self._order, sample)
        if sample % self.stride:
            self._near.add(sample)
        else:
            self._bytes += size
        while self._bytes > BUDGET and len(self._order) - len(self._near) > FEWEST:
            self.stride *= 2
            self._near = {each for each in self._order if each % self.stride}
            self._count()
        for each in [each for each in self._near if abs(sample - each) > 2 * (each & -each)]:
            del self._order[bisect_right(self._order, each) - 1], self._saved[each]
            self._near.remove(each)

    def latest(self, after: int, until: int) -> tuple[int, Checkpoint] | None:
        """Return the last checkpoint with after < sample <= until."""
        index = bisect_right(self._order, until)
        if not index or (sample := self._order[index - 1]) <= after:
            return None
        return sample, self._saved[sample][0]

    def drop_after(self, sample: int) -> None:
        if self._order and self._order[-1] > sample:
            while self._order and self._order[-1] > sample:
                self._near.discard(last := self._order.pop())
                del self._saved[last]
            self._count()

    def _count(self) -> None:
        self._bytes = sum(size for each, (_, size) in self._saved.items() if each not in self._near)
