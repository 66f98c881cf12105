"""Agents and short training runs for the tests of reinforcement learning."""

import os

import resolvent as rv
from branching_support import (
    bare,
    small_auction,
)
from patience import BUDGET
from resolvent.training.descent import seeded

DEVICE = os.environ.get("RESOLVENT_TEST_DEVICE", "cpu")


def untrained(kind):
    """An agent with the network that training starts from."""
    sizes = kind.sizes_for(16)
    with seeded(0):
        return kind(sizes, kind.kind(*sizes.tolist()).weights())


def take_turns(monkeypatch):
    """The learner does all that it may after each task, so no clock decides what it sees."""

    def each(pool, task, items, meanwhile=None):
        for index, item in enumerate(items):
            answer = task(item)
            while meanwhile and meanwhile():
                pass
            yield index, answer

    monkeypatch.setattr(rv.Pool, "each", each)


def train_agent(method, base=None, **arguments):
    options = {"width": 16, "batch": 16, "updates": 24} | arguments.pop("options", {})
    arguments = {"workers": 1, "progress": False, "device": DEVICE, "options": options} | arguments
    models = [small_auction(seed) for seed in range(10)]
    return rv.train(models, method, BUDGET, start_from=base or bare(None), **arguments)
