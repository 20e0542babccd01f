"""Importing a library that comes with one of synnet's optional extras."""

from importlib import import_module
from types import ModuleType

from synnet.errors import SynnetError


class MissingExtraError(SynnetError, ImportError):
    """An optional library is not installed."""


def require(module: str, extra: str) -> ModuleType:
    """Import `module`, or say which extra brings it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f'this needs {error.name}; in the synnet checkout, run: pip install ".[{extra}]"'
        ) from error
