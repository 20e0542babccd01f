"""Numba's disk cache, made quick to load and unable to stop a run."""

from contextlib import suppress
from typing import Any

from numba.core.caching import FunctionCache


class _Cache(FunctionCache):
    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba's own version first imports its whole compiler, which takes half a second.
        try:
            return self._load_overload(signature, context)
        except Exception:  # a damaged file is only a miss
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, result: Any) -> None:
        with suppress(OSError):  # such as a full disk
            super().save_overload(signature, result)


def enable_cache(kernel: Any) -> None:
    """Cache beside the package, or else in the user's cache folder, or else not at all."""
    with suppress(RuntimeError):  # neither can be written to
        kernel._cache = _Cache(kernel.py_func)
