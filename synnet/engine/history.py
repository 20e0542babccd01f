"""The record of a run."""

from dataclasses import dataclass, field


@dataclass(repr=False)
class History:
    """What `Network.fit` returns."""

    loss: list[float] = field(default_factory=list)  # the mean loss of each epoch run
    validation_loss: list[float] = field(default_factory=list)  # after each epoch, if watched
    converged: bool = False  # whether `until` was met
    best_epoch: int | None = None  # counted from 0: the epoch with the lowest validation loss
    engine: str = field(default="objects", compare=False)  # the engine that finished the run

    def _repr_svg_(self) -> str:
        from synnet.diagram import notebook_svg

        return notebook_svg(self)

    def __repr__(self) -> str:
        parts = [f"epochs={len(self.loss)}"]
        if self.loss:
            parts.append(f"loss={self.loss[-1]:.4g}")
        if self.best_epoch is not None:
            best = self.validation_loss[self.best_epoch]
            parts.append(f"validation_loss={best:.4g} at epoch {self.best_epoch}")
        return f"History({', '.join(parts)}, converged={self.converged})"
