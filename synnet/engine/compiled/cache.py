"""Numba's disk cache, made quick to load and unable to stop a run."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from numba.core.caching import FunctionCache


class _Cache(FunctionCache):
    on_miss: Callable[[], None]

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba's own version first imports its whole compiler, which takes half a second.
        found = None
        try:
            found = self._load_overload(signature, context)
        except Exception:  # a damaged file is only a miss
            with suppress(OSError):
                self.flush()
        if found is None:
            self.on_miss()
        return found

    def save_overload(self, signature: Any, result: Any) -> None:
        with suppress(OSError):  # such as a full disk
            super().save_overload(signature, result)


def enable_cache(kernel: Any, on_miss: Callable[[], None]) -> None:
    """Cache beside the package, or else in the user's cache folder, or else not at all."""
    try:
        kernel._cache = _Cache(kernel.py_func)
    except RuntimeError:  # neither can be written to
        on_miss()
    else:
        kernel._cache.on_miss = on_miss
