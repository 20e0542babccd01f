"""The course paper's first experiment: OR on a 2-2-1 network, and why its answers were often off.

The paper's program kept dropping neurons while it predicted. This script does that on purpose,
and then takes the dropout away: first from prediction, then from training too.

    python 02_or_dropout.py [EPOCHS]
"""

import sys

import numpy as np
from course_paper import DROPOUT, SETTINGS, predict_dropping, predict_with
from matplotlib import pyplot

from synnet import Network

EPOCHS = int(sys.argv[1]) if len(sys.argv) > 1 else 150_000
SEEDS = 40
TABLES = 1000  # truth tables asked of each network
X = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
Y = np.array([0, 1, 1, 1])


def train(seed, dropout):
    net = Network([2, 2, 1], seed=seed, **SETTINGS | {"dropout": dropout})
    net.fit(X, Y, EPOCHS, shuffle=False)
    return net


nets = [train(seed, DROPOUT) for seed in range(SEEDS)]
plain_nets = [train(seed, 0) for seed in range(SEEDS)]

# The effect.
rng, questions = np.random.default_rng(0), np.tile(X, (TABLES, 1))
answers = {
    "in training and prediction": [predict_dropping(net, questions, rng) for net in nets],
    "in training only": [net.predict(X) for net in nets],
    "never": [net.predict(X) for net in plain_nets],
}
misses = {name: abs(np.reshape(said, (-1, 4)) - Y).max(axis=1) for name, said in answers.items()}
print(f"{SEEDS} networks, {EPOCHS:,} epochs each. Truth tables with an answer off by more than")
print(f"{'Dropout':28}{'0.2':>6}{'0.5':>6}   Worst miss")
for name, miss in misses.items():
    print(f"{name:28}{np.mean(miss > 0.2):6.0%}{np.mean(miss > 0.5):6.0%}{miss.max():13.2f}")

# The cause. With both hidden neurons dropped, the output neuron hears nothing of the inputs, and
# gives one answer to all four rows. That answer is off for at least one of them.
print(f"\nBoth hidden neurons are dropped for {DROPOUT**2:.0%} of the answers. The first network:")
print(f"{'Awake':8}{'Chance':>7}", *(f"{a} or {b}" for a, b in X), sep="  ")
for name, awake in {"both": [1, 1], "h1_0": [1, 0], "h1_1": [0, 1], "neither": [0, 0]}.items():
    chance = np.prod(np.where(awake, 1 - DROPOUT, DROPOUT))
    row = predict_with(nets[0], X, awake)
    print(f"{name:8}{chance:7.0%}", *(f"{answer:6.2f}" for answer in row), sep="  ")

# Dropout in training leaves a mark too. If the hidden neurons are silent for 0 or 0, the output
# neuron cannot tell that row from the three others with both dropped, and learns their average.
hedge = 3 * DROPOUT**2 / (1 + 3 * DROPOUT**2)
hedgers = sum(abs(net.predict(X)[0, 0] - hedge) < 0.05 for net in nets)
print(f"\n{hedgers} networks hedge: with nothing dropped, their 0 or 0 is about {hedge:.2f}.")

figure, axes = pyplot.subplots(1, 3, figsize=(10, 3.8), sharey=True, layout="constrained")
for ax, (name, said) in zip(axes, answers.items(), strict=True):
    tables = np.reshape(said, (SEEDS, -1, 4))[:, :5].reshape(-1, 4)  # up to 5 of each network
    across = np.arange(4) + rng.uniform(-0.3, 0.3, tables.shape)
    ax.bar(range(4), 0.4, bottom=Y - 0.2, color="0.92", label="within 0.2 of the truth")
    off = abs(tables - Y) > 0.2
    ax.scatter(across[~off], tables[~off], 9, "C0", linewidths=0)
    ax.scatter(across[off], tables[off], 9, "C1", linewidths=0, label="off by more")
    ax.set_xticks(range(4), [f"{a} or {b}" for a, b in X])
    ax.set(title=f"Dropout: {name}", ylim=(-0.04, 1.04))
    ax.spines[["top", "right"]].set_visible(False)
axes[0].set_ylabel("answer")
axes[2].legend(loc="center right", frameon=False, markerscale=2)
figure.savefig("or_dropout.png", dpi=150)
