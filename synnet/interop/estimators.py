"""synnet as scikit-learn estimators, with the scaling and the defaults of `synnet train`."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from synnet.data.columns import Category, Column, Number
from synnet.data.encoding import Encoding, Values
from synnet.data.files.spelling import key, unique
from synnet.data.hidden import Hidden
from synnet.data.images import as_image, image_shape
from synnet.data.model import Model
from synnet.data.untrained import untrained_network
from synnet.engine.plan import Floats
from synnet.errors import InvalidValueError
from synnet.network.convolution import Image
from synnet.network.defaults import Init
from synnet.network.rows import refuse_masked
from synnet.rule.gates import GateLike
from synnet.rule.losses import LossLike
from synnet.rule.optimizers import OptimizerLike
from synnet.support.extras import require

require("sklearn", "sklearn")

# ruff: noqa: E402
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data


@dataclass(repr=False, eq=False)
class _Estimator(BaseEstimator):  # type: ignore[misc]
    hidden: Hidden | None = None
    _: KW_ONLY
    image: Image | None = None
    gate: GateLike | Sequence[GateLike] | None = None
    output_gate: GateLike | None = None
    loss: LossLike | None = None
    optimizer: OptimizerLike | None = None
    batch_size: int | str | None = None
    schedule: Any = None
    rate: float | None = None
    momentum: float | None = None
    dropout: float | None = None
    weight_decay: float | None = None
    l1: float | None = None
    clip: float | None = None
    init: Init | None = None
    epochs: int | None = None
    random_state: int | np.random.RandomState | None = 0

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _names(self, targets: list[str]) -> tuple[list[str], list[str]]:
        """Return different names for all the input columns, and for the targets."""
        count = self.n_features_in_
        inputs = getattr(self, "feature_names_in_", [f"column {i + 1}" for i in range(count)])
        names = unique([*inputs, *targets])
        return names[:count], names[count:]

    def _learn(
        self, X: Floats, names: list[str], targets: Sequence[Column], answers: Values
    ) -> Self:
        columns: list[Column] = [*map(Number.learn, names, X.T)]
        encoding = Encoding(columns, [*targets], [column.name for column in (*columns, *targets)])
        settings = self.get_params(deep=False)
        encoding = as_image(encoding, image_shape(settings.pop("image"), "", names))
        rows = encoding.encode_inputs(list(X.T))
        seed = settings.pop("random_state")
        if not isinstance(seed, int | np.integer):
            seed = check_random_state(seed).randint(2**31 - 1)
        Y = encoding.encode_targets(answers)
        model = Model(untrained_network(encoding, rows, Y, seed=seed, **settings))
        Y = model.encoding.encode_targets(answers)  # a bounded output gate changes their scale
        *_, epochs = model.begin_run(rows, Y, self.epochs)
        self.loss_curve_ = model.net.fit(rows, Y, epochs, progress=False).loss
        self.model_, self.network_ = model, model.net
        return self

    def _validated(self, X: ArrayLike, *y: ArrayLike, **options: Any) -> Any:
        for what, data in zip("Xy", (X, *y), strict=False):
            refuse_masked(data, what)
        return validate_data(
            self, X, *y, dtype=np.float64, ensure_all_finite="allow-nan", **options
        )

    def encode(self, X: ArrayLike) -> Floats:
        """Return rows as `network_` takes them: scaled, and with gaps filled."""
        check_is_fitted(self, "network_")
        return self.model_.encoding.encode_inputs(list(self._validated(X, reset=False).T))

    def _answers(self, X: ArrayLike) -> list[Floats]:
        rows = self.encode(X)
        return self.model_.encoding.decode(self.network_.predict(rows))


class SynnetClassifier(ClassifierMixin, _Estimator):  # type: ignore[misc]
    """A synnet network as a classifier. It scales its inputs and fills gaps by itself.

    A setting of None takes the default that suits the data. `hidden` is a size or a list of
    sizes. After `fit`, `model_` is the `Model`, which takes raw rows, `network_` the `Network`
    inside it, which takes encoded rows, and `loss_curve_` the loss by epoch.
    """

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn a class for each row. For several labels a row, y has a 0 or 1 column for each."""
        rows, labels = self._validated(X, y, multi_output=True)
        labels = labels.toarray() if hasattr(labels, "toarray") else labels
        check_classification_targets(labels)
        self._multilabel = labels.ndim == 2 and labels.shape[1] > 1
        if self._multilabel:
            if not np.isin(labels, (0, 1)).all():
                raise InvalidValueError("y has several columns, so each must hold only 0 and 1")
            self.classes_, self._dtype = np.arange(labels.shape[1]), labels.dtype
            codes, texts = labels.T.astype(int), ["0", "1"]
        else:
            self.classes_, places = np.unique(column_or_1d(labels, warn=True), return_inverse=True)
            codes, texts = [places], _labels(self.classes_)
        if len(self.classes_) < 2:
            raise InvalidValueError("y holds one class only, so there is nothing to learn")
        names, titles = self._names(_titles(y, len(codes)))
        answers: Values = [pd.Categorical.from_codes(each, pd.Index(texts)) for each in codes]
        targets = [*map(partial(Category.learn, every_label=True), titles, answers)]
        return self._learn(rows, names, targets, answers)

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Return a probability for each row and each of `classes_`."""
        answers = self._answers(X)
        return np.column_stack([odds[:, 1] for odds in answers]) if self._multilabel else answers[0]

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        odds = self.predict_proba(X)
        if self._multilabel:
            return (odds > 0.5).astype(self._dtype)
        return np.asarray(self.classes_[odds.argmax(axis=1)])


class SynnetRegressor(RegressorMixin, _Estimator):  # type: ignore[misc]
    """A synnet network as a regressor, of one target or several. It scales and fills by itself.

    A setting of None takes the default that suits the data. `hidden` is a size or a list of
    sizes. After `fit`, `model_` is the `Model`, which takes raw rows, `network_` the `Network`
    inside it, which takes encoded rows, and `loss_curve_` the loss by epoch.
    """

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        rows, values = self._validated(X, y, multi_output=True, y_numeric=True)
        self._flat = values.ndim == 1
        answers = list(np.asarray(values, float).reshape(len(rows), -1).T)
        names, targets = self._names(_titles(y, len(answers)))
        return self._learn(rows, names, [*map(Number.learn, targets, answers)], answers)

    def predict(self, X: ArrayLike) -> Floats:
        answers = self._answers(X)
        return answers[0] if self._flat else np.column_stack(answers)


def _titles(y: ArrayLike, count: int) -> list[str]:
    """Return the names of the target columns: pandas' own, or made up."""
    if isinstance(y, pd.DataFrame):
        return [*map(str, y.columns)]
    return [str(getattr(y, "name", None) or "y")] * count


def _labels(classes: NDArray[Any]) -> list[str]:
    """Return the classes as text, numbered if a table would take some for a gap or for one."""
    labels = [str(each) for each in classes]
    if len({key(label, cased=True) for label in labels if label}) == len(labels):
        return labels
    return [f"{i}: {label}" for i, label in enumerate(labels)]
