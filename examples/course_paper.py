"""What examples 2 and 3 share: the settings of the course paper, and its way of predicting."""

DROPOUT = 0.3
SETTINGS = {"gate": "sigmoid", "rate": 0.05, "momentum": 0.05, "init": 1, "dropout": DROPOUT}


def predict_with(net, X, awake):
    """Predict with only the hidden neurons that `awake` marks, as a training sample would."""
    _, hidden, output = net.layers
    return output.forward(hidden.forward(X) * awake / (1 - DROPOUT))[:, 0]


def predict_dropping(net, X, rng):
    """Predict as the paper's program did: each row drops hidden neurons at random.

    `net.predict` never does this.
    """
    return predict_with(net, X, rng.random((len(X), len(net.layers[1]))) >= DROPOUT)
