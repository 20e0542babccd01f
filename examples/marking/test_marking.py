"""Mark a student's backpropagation: one test for each mark.

pytest examples/marking                             marks solution.py
SOLUTION=wrong_solution.py pytest examples/marking  shows how a wrong answer is reported
"""

import os
import runpy
from pathlib import Path

import pytest

from synnet import Network
from synnet.testing import assert_backpropagates, first_divergence


def load(name):
    """Run a student's file, and return its function. Mark only code that you would run anyway."""
    return runpy.run_path(str(Path(__file__).parent / name))["train"]


@pytest.fixture
def train():
    return load(os.environ.get("SOLUTION", "solution.py"))


def test_one_layer(train):
    assert_backpropagates(train, Network([3, 2], momentum=0, seed=0), biases=True)


def test_momentum(train):
    assert_backpropagates(train, Network([3, 2], momentum=0.9, seed=0), biases=True)


def test_a_hidden_layer(train):
    assert_backpropagates(train, Network([2, 3, 1], momentum=0, seed=0), biases=True)


def test_any_depth(train):
    assert_backpropagates(train, Network([3, 5, 4, 2], momentum=0, seed=0), biases=True)


def test_the_marking_catches_a_wrong_answer():
    found = first_divergence(load("wrong_solution.py"), biases=True)
    print(found)  # pytest -s shows it
    assert found.mistakes == ("already-updated weights",)
