"""Compression and restoration: a network learns to give back its input through a narrow layer.

The layers up to the narrow one compress an image to 12 numbers, and the rest rebuild it. Trained
on damaged images too, with the whole ones as targets, the network also restores.

The images are the handwritten digits of E. Alpaydin and C. Kaynak, from the UCI Machine Learning
Repository, as they come with scikit-learn.

To go on: narrow the code to 2 numbers and plot it, or round the code and count the bits it needs.
"""

import numpy as np
from matplotlib import pyplot
from sklearn.datasets import load_digits

from synnet import Network

CODE = 12

rng = np.random.default_rng(0)
train, test = np.split(rng.permutation(load_digits().data / 16), [1500])


def damage(images):
    """Turn one pixel in five to a random grey."""
    return np.where(rng.random(images.shape) < 0.2, rng.random(images.shape), images)


def through(layers, rows):
    for layer in layers:
        rows = layer.forward(rows)
    return rows


net = Network([64, 48, CODE, 48, 64], gate="tanh", output_gate="sigmoid", rate=0.01, seed=0)
X = np.vstack([train, train, *(damage(train) for _ in range(4))])
net.fit(X, np.tile(train, (6, 1)), epochs=25)

encoder, decoder = net.layers[1:3], net.layers[3:]
codes, damaged = through(encoder, test), damage(test)
images = {
    "original": test,
    f"from {CODE} numbers": through(decoder, codes),
    "damaged": damaged,
    "restored": net.predict(damaged),
}

print(f"RMSE of a pixel, from 0 to 1, on {len(test)} unseen images:")
for name, rows in (images | {"the mean image": train.mean(axis=0)}).items():
    print(f"  {name:16} {np.sqrt(np.mean((rows - test) ** 2)):.3f}")

figure, axes = pyplot.subplots(4, 10, figsize=(10, 3.6), layout="constrained")
for row, (name, rows) in zip(axes, images.items(), strict=True):
    row[0].set_ylabel(name, rotation=0, ha="right", va="center")
    for ax, image in zip(row, rows, strict=False):
        ax.imshow(image.reshape(8, 8), cmap="gray_r", vmin=0, vmax=1)
        ax.set(xticks=[], yticks=[])
        ax.spines[:].set_color("0.8")
figure.savefig("autoencoder.png", dpi=150)
