"""Bridges to scikit-learn, PyTorch and ONNX. Each library loads only when its bridge is used."""

from typing import TYPE_CHECKING, Any

from synnet.extras import require
from synnet.interop.importers import from_sklearn, from_torch
from synnet.interop.onnx import to_onnx

if TYPE_CHECKING:
    from synnet.interop.estimators import SynnetClassifier as SynnetClassifier
    from synnet.interop.estimators import SynnetRegressor as SynnetRegressor

__all__ = ["from_sklearn", "from_torch", "to_onnx"]


def __getattr__(name: str) -> Any:
    if name not in ("SynnetClassifier", "SynnetRegressor"):
        raise AttributeError(f"module 'synnet.interop' has no attribute {name!r}")
    require("sklearn", "sklearn")
    from synnet.interop import estimators

    return getattr(estimators, name)
