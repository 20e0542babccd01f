"""The course paper's second experiment: x1 + x2 - x3 on a 3-7-1 network, and where to trust it.

Few training rows have a sum near the ends of the range, and a sigmoid output reaches those ends
only at infinity. So the error grows away from the centre. Dropping neurons while predicting, as
the paper's program did, makes that far worse: each answer then comes from one of 128 smaller
networks, which agree only near the centre. They show in the picture as a fan of curves.

    python 03_sum_limits.py [EPOCHS]
"""

import sys

import numpy as np
import pandas as pd
from course_paper import DROPOUT, SETTINGS, predict_dropping
from matplotlib import pyplot

from synnet import Network
from synnet.data import table

EPOCHS = int(sys.argv[1]) if len(sys.argv) > 1 else 100_000
TOLERANCE = 10  # the RMSE that we can live with

rows = table("sum").to_numpy()  # x1, x2, x3 and their sum, 1,000 times
low, high = rows.min(axis=0), rows.max(axis=0)
scaled = (rows - low) / (high - low)


def train(dropout):
    net = Network([3, 7, 1], seed=0, **SETTINGS | {"dropout": dropout})
    net.fit(scaled[:, :3], scaled[:, 3], EPOCHS, shuffle=False)
    return net


net, plain_net = train(DROPOUT), train(0)

# Ask about new rows, and put the answers back into the units of the sum.
rng = np.random.default_rng(1)
X = rng.random((200_000, 3))
truth = (low[:3] + X * (high - low)[:3]) @ [1, 1, -1]
outputs = {
    "in training and prediction": predict_dropping(net, X, rng),
    "in training only": net.predict(X)[:, 0],
    "never": plain_net.predict(X)[:, 0],
}
answers = low[3] + pd.DataFrame(outputs) * (high - low)[3]
squares = answers.sub(truth, axis=0) ** 2

distance = abs(truth - (low[3] + high[3]) / 2)
parts = {
    "all rows": distance >= 0,
    "middle half": distance < np.quantile(distance, 0.5),
    "outer 5%": distance > np.quantile(distance, 0.95),
}
rmse = pd.DataFrame({part: squares[chosen].mean() ** 0.5 for part, chosen in parts.items()})
print(f"RMSE on new rows, after {EPOCHS:,} epochs")
print(rmse.rename_axis(columns="Dropout").round(1))

BAND = 10
bands = squares.groupby(distance // BAND * BAND)
by_distance = bands.mean()[bands.size() >= 100] ** 0.5  # the last band has too few rows to judge
limits = BAND * (by_distance <= TOLERANCE).cummin().sum()  # count the bands up to the first bad one
print(f"\nThe sums run from {low[3]:.0f} to {high[3]:.0f}. The RMSE stays under {TOLERANCE}")
for name, limit in limits.items():
    print(f"  within {limit:3} of the centre (dropout: {name})")

figure, (left, right) = pyplot.subplots(1, 2, figsize=(10, 4.4), layout="constrained")
for name, color in zip(answers, ["C1", "C0", "C2"], strict=True):
    left.scatter(truth[:2000], (answers[name] - truth)[:2000], 5, color, linewidths=0)
    right.plot(by_distance.index + BAND / 2, by_distance[name], "o-", c=color, ms=4, label=name)
left.set(xlabel="true sum", ylabel="answer − true sum")
right.axhspan(0, TOLERANCE, color="0.92")
right.text(75, 0.85 * TOLERANCE, "can be trusted", color="0.4", ha="center", va="center")
right.set(xlabel="distance from the centre of the range", ylabel="RMSE", xlim=0, ylim=0)
right.legend(title="Dropout", alignment="left", frameon=False)
for ax in left, right:
    ax.spines[["top", "right"]].set_visible(False)
figure.savefig("sum_limits.png", dpi=150)
