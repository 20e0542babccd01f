"""Other programs, set up to do synnet's job: online training of sigmoid layers with momentum."""

import ctypes
import ctypes.util
import warnings

import numpy as np

RATE, MOMENTUM = 0.05, 0.05


class Fann:
    """FANN's double-precision build (Debian: libfann-dev). Every timed call is one native call."""

    def __init__(self, sizes, X, Y):
        name = ctypes.util.find_library("doublefann")
        if name is None:
            raise SystemExit("FANN is missing; on Debian or Ubuntu: apt-get install libfann-dev")
        self.lib = lib = ctypes.CDLL(name)
        lib.fann_create_standard_array.restype = lib.fann_create_train.restype = ctypes.c_void_p
        layers = (ctypes.c_uint * len(sizes))(*sizes)
        self.net = net = ctypes.c_void_p(lib.fann_create_standard_array(len(sizes), layers))
        incremental, exact_sigmoid, linear_error = 0, 3, 0
        lib.fann_set_training_algorithm(net, incremental)
        lib.fann_set_train_error_function(net, linear_error)
        for part in ("hidden", "output"):
            getattr(lib, f"fann_set_activation_function_{part}")(net, exact_sigmoid)
            getattr(lib, f"fann_set_activation_steepness_{part}")(net, ctypes.c_double(0.5))
        lib.fann_set_learning_rate(net, ctypes.c_float(RATE))
        lib.fann_set_learning_momentum(net, ctypes.c_float(MOMENTUM))
        self.data = ctypes.c_void_p(lib.fann_create_train(len(X), sizes[0], sizes[-1]))
        table = ctypes.cast(self.data, ctypes.POINTER(_TrainData)).contents
        assert (table.rows, table.inputs, table.outputs) == (len(X), sizes[0], sizes[-1])
        for rows, values in (table.X, X), (table.Y, Y):  # each is one block of memory
            np.ctypeslib.as_array(rows[0], values.shape)[:] = values

    def fit(self, epochs):
        self.lib.fann_train_on_data(self.net, self.data, epochs, 0, ctypes.c_float(-1))

    def predict(self):
        self.lib.fann_test_data(self.net, self.data)  # fann_run on every row, and its error

    def close(self):
        self.lib.fann_destroy_train(self.data)
        self.lib.fann_destroy(self.net)


class _TrainData(ctypes.Structure):
    _fields_ = (
        ("errno", ctypes.c_int),
        ("log", ctypes.c_void_p),
        ("message", ctypes.c_char_p),
        ("rows", ctypes.c_uint),
        ("inputs", ctypes.c_uint),
        ("outputs", ctypes.c_uint),
        ("X", ctypes.POINTER(ctypes.POINTER(ctypes.c_double))),
        ("Y", ctypes.POINTER(ctypes.POINTER(ctypes.c_double))),
    )


def scikit_learn(sizes, X, Y):
    """Return a function that trains one epoch at batch size 1."""
    from sklearn.neural_network import MLPRegressor

    model = MLPRegressor(
        hidden_layer_sizes=sizes[1:-1], activation="logistic", solver="sgd", batch_size=1, alpha=0,
        learning_rate_init=RATE / 10, momentum=MOMENTUM, nesterovs_momentum=False, max_iter=1,
    )  # fmt: skip

    def epoch():
        with warnings.catch_warnings(action="ignore"):
            model.fit(X, Y.squeeze())

    return epoch


def micrograd(sizes, X, Y):
    """Return a function that trains one epoch. micrograd has only ReLU, and no momentum."""
    from micrograd.nn import MLP

    model = MLP(sizes[0], list(sizes[1:]))

    def epoch():
        for x, target in zip(X.tolist(), Y.tolist(), strict=True):
            outputs = model(x) if sizes[-1] > 1 else [model(x)]
            model.zero_grad()
            sum((y - t) ** 2 for y, t in zip(outputs, target, strict=True)).backward()
            for parameter in model.parameters():
                parameter.data -= 1e-9 * parameter.grad  # its start weights allow no more

    return epoch
