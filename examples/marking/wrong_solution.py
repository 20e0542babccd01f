"""Another answer. It learns XOR well enough, yet two of its lines are in the wrong order."""

import numpy as np


def train(weights, biases, x, target, rate, momentum, memory):
    outputs = [x]
    for w, b in zip(weights, biases, strict=True):
        outputs.append(1 / (1 + np.exp(-(w @ outputs[-1] + b))))

    blame = target - outputs[-1]
    for k in reversed(range(len(weights))):
        error = blame * outputs[k + 1] * (1 - outputs[k + 1])
        last_w, last_b = memory.get(k, (0, 0))
        move_w = rate * np.outer(error, outputs[k]) + momentum * last_w
        move_b = rate * error + momentum * last_b
        memory[k] = move_w, move_b
        weights[k] += move_w
        blame = weights[k].T @ error
        biases[k] += move_b
    return weights, biases
