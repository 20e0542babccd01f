"""Time-series forecasting: from a window of the past, predict the value some steps ahead.

The series comes from the Mackey-Glass equation, which is chaotic: it never quite repeats. We
see it through noise. Two habits keep a forecast honest: test on a time later than all of the
training, and compare with simple methods.

To go on: look further ahead, add more noise, or load a series of your own.
"""

import numpy as np
from matplotlib import pyplot
from numpy.lib.stride_tricks import sliding_window_view

from synnet import Network

WINDOW, AHEAD, NOISE = 20, 12, 0.02

series = [1.2] * 18
for _ in range(2000):
    now, delayed = series[-1], series[-18]
    series.append(now + 0.2 * delayed / (1 + delayed**10) - 0.1 * now)
series = np.array(series[-1800:])  # by then the start is forgotten
series += np.random.default_rng(0).normal(0, NOISE, len(series))
past, recent, future = series[:1200], series[1200:1500], series[1500:]


def samples(part):
    """Return every window of a part of the series, and the value AHEAD steps after each."""
    stretches = sliding_window_view(part, WINDOW + AHEAD)
    return stretches[:, :WINDOW], stretches[:, -1]


centre, spread = past.mean(), past.std()
training, validation, (X, _) = (
    samples((part - centre) / spread) for part in (past, recent, future)
)

net = Network([WINDOW, 16, 1], gate="tanh", output_gate="linear", rate=0.01, seed=0)
history = net.fit(*training, epochs=500, validation=validation, patience=50)
print(f"Kept the weights of epoch {history.best_epoch}, which did best on the recent past.")

line, *_ = np.linalg.lstsq(*training)  # the best weighted sum of the window
forecasts = {"no change": X[:, -1], "linear": X @ line, "network": net.predict(X)}
forecasts = {name: centre + spread * scaled.ravel() for name, scaled in forecasts.items()}
_, truth = samples(future)
print(f"RMSE in the future, {AHEAD} steps ahead. The noise alone gives {NOISE}.")
for name, forecast in forecasts.items():
    print(f"  {name:10} {np.sqrt(np.mean((forecast - truth) ** 2)):.3f}")

figure, ax = pyplot.subplots(figsize=(9, 3.6), layout="constrained")
ax.plot(truth, color="0.8", linewidth=5, label="what happened")
ax.plot(forecasts["linear"], color="C1", linewidth=1.2, label="linear forecast")
ax.plot(forecasts["network"], color="C0", linewidth=1.2, label="network's forecast")
ax.set(xlabel="time", ylabel=f"value, forecast {AHEAD} steps before", xlim=(0, len(truth)))
ax.spines[["top", "right"]].set_visible(False)
figure.legend(loc="outside upper center", ncols=3, frameon=False)
figure.savefig("forecast.png", dpi=150)
