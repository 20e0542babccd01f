"""Diagnosis from a medical table with gaps. An exercise, not a tool for medicine.

The table is Breast Cancer Wisconsin (Diagnostic), by W. H. Wolberg, W. N. Street and
O. L. Mangasarian, as it comes with scikit-learn. It is complete: this script knocks the gaps into
it, at random. `Model` takes the table as it is, and does the scaling and the filling.

To go on: real gaps are seldom random, since a test is ordered for a reason. Make them depend on
the diagnosis, and see what the network learns from that.
"""

import numpy as np
from matplotlib import pyplot
from sklearn.datasets import load_breast_cancer

from synnet import Model

GAPS = 0.2

measurements, benign = load_breast_cancer(return_X_y=True, as_frame=True)
rng = np.random.default_rng(0)
table = measurements.mask(rng.random(measurements.shape) < GAPS)
table["diagnosis"] = np.where(benign, "benign", "malignant")
print(f"With {GAPS:.0%} of the cells empty, complete rows: {len(table.dropna())} of {len(table)}")

test = table.sample(frac=0.3, random_state=0)
model = Model.train(table.drop(test.index), target="diagnosis", holdout=0)
print(*model.score(test))

notes = []  # on the gaps and the unusual values that it meets
risk = model.predict(test, note=notes.append)["probability_malignant"]
print(f"{len(notes)} notes, such as: {notes[0]}")

# The two kinds of mistake do not cost the same, so accuracy is not enough.
ill = test["diagnosis"] == "malignant"
print("\nAlarm above   Cancers missed   False alarms")
for cut in 0.5, 0.2, 0.05:
    missed, false = sum(risk[ill] <= cut), sum(risk[~ill] > cut)
    print(f"{cut:11}{missed:11} of {sum(ill)}{false:8} of {sum(~ill)}")

figure, ax = pyplot.subplots(figsize=(8, 3), layout="constrained")
height = ill + rng.uniform(-0.3, 0.3, len(test))
ax.scatter(risk, height, 18, np.where(ill, "C1", "C0"), alpha=0.7, linewidths=0)
ax.axvline(0.5, color="0.5", linestyle="--", linewidth=0.8)
ax.set_yticks([0, 1], ["benign", "malignant"])
ax.set(xlabel="the network's probability of malignant", title=f"{len(test)} unseen patients")
ax.spines[["top", "right"]].set_visible(False)
figure.savefig("diagnosis.png", dpi=150)
