"""A learning rule of your own: subclass `Neuron`, and replace a method.

A sigmoid is nearly flat at both ends, so a neuron that is sure and wrong hardly learns. An old
remedy is to add a little to the slope. The result is no longer the gradient, but it gets unstuck.
`hidden_train`, `output_train` and `update_weights` can be replaced in the same way.
"""

import numpy as np
from matplotlib import pyplot

from synnet import Network, Neuron


class NeverFlat(Neuron):
    def slope(self):
        return super().slope() + 0.1


X = [[0, 0], [0, 1], [1, 0], [1, 1]]
Y = [0, 1, 1, 0]
SEEDS, EPOCHS = 20, 500

figure, axes = pyplot.subplots(1, 2, figsize=(9, 3.6), sharey=True, layout="constrained")
for ax, rule in zip(axes, [Neuron, NeverFlat], strict=True):
    # Start weights up to 8 put most neurons on a flat end. Both rules get the same ones.
    nets = [Network([2, 4, 1], init=8, neuron_type=rule, seed=seed) for seed in range(SEEDS)]
    for net in nets:
        ax.plot(net.fit(X, Y, EPOCHS, shuffle=False).loss, color="C0", alpha=0.6, linewidth=1)
    solved = sum(np.allclose(net.predict(X)[:, 0], Y, atol=0.2) for net in nets)
    result = f"{rule.__name__}: {solved} of {SEEDS} learn XOR"
    print(result, f"in {EPOCHS} epochs")
    ax.set(title=result, xlabel="epoch", xlim=(0, EPOCHS))
    ax.spines[["top", "right"]].set_visible(False)
axes[0].set(ylabel="mean loss", ylim=0)
figure.savefig("own_rule.png", dpi=150)
