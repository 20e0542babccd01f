"""How long does XOR take to learn? One run says little: it depends on the start weights.

The author of a Ruby program reports 911 epochs for this network. Forty seeds of that program gave
a median of 956, from 349 to 3,100. Is that what forty seeds of synnet could give?
"""

import numpy as np
from matplotlib import pyplot

from synnet import Network

X = [[-1, -1], [-1, 1], [1, -1], [1, 1]]
Y = [-1, 1, 1, -1]
SEEDS = 400
RUBY = {"fastest": 349, "median": 956, "slowest": 3100}


def epochs_needed(seed):
    net = Network([2, 10, 20, 2, 1], gate="bipolar", rate=1, momentum=0, init=0.5, seed=seed)
    history = net.fit(X, Y, epochs=50_000, until=0.0005, shuffle=False)
    return len(history.loss) if history.converged else np.inf


epochs = np.array([epochs_needed(seed) for seed in range(SEEDS)])
print(
    f"{SEEDS} seeds: median {np.median(epochs):,.0f} epochs, from {epochs.min():,} to "
    f"{epochs.max():,}. {np.mean(epochs <= 911):.0%} need 911 or fewer.\n"
)

# More seeds reach further extremes, so compare like with like: draw many sets of forty.
forties = np.random.default_rng(0).choice(epochs, (10_000, 40))
print("Of 40 seeds   Ruby   synnet's first 40   95% of synnet's sets of 40")
for (name, ruby), statistic in zip(RUBY.items(), [np.min, np.median, np.max], strict=True):
    low, high = np.quantile(statistic(forties, axis=1), [0.025, 0.975])
    verdict = "agrees" if low <= ruby <= high else "differs"
    print(f"{name:11}{ruby:7,}{statistic(epochs[:40]):20,.0f}{low:13,.0f} to {high:5,.0f}", verdict)

figure, ax = pyplot.subplots(figsize=(7, 4), layout="constrained")
counts, *_ = ax.hist(
    epochs, np.geomspace(200, 8000, 28), ec="white", label=f"synnet, {SEEDS} seeds"
)
fastest, median, slowest = RUBY.values()
label, spread = "Ruby, 40 seeds: median and range", [[median - fastest], [slowest - median]]
ax.errorbar(median, 1.1 * counts.max(), xerr=spread, fmt="C1o", capsize=4, label=label)
ax.set(xscale="log", xlabel="epochs until every row's loss is at most 0.0005", ylabel="seeds")
ax.set_xticks(ticks := [250, 500, 1000, 2000, 4000, 8000], [f"{tick:,}" for tick in ticks])
ax.minorticks_off()
ax.spines[["top", "right"]].set_visible(False)
figure.legend(loc="outside upper center", ncols=2, frameon=False)
figure.savefig("bipolar_xor.png", dpi=150)
