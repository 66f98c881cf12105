"""Small models that branch, and ways to watch and train rules on them."""

from functools import cache
from unittest import mock

import numpy as np

import resolvent as rv
from patience import BUDGET
from resolvent.branching.observation import observe_node
from resolvent.branching.rules import Pseudocost, Random
from resolvent.comparison.agreement import Agreement, measure_agreement
from resolvent.training.rollouts import (
    Step,
    rollout_of,
)
from support import Answers

BARE = {f"{part}/emphasis": "off" for part in ("presolving", "heuristics", "separating")}


def auction(seed):
    return next(rv.generate("auction", seed=seed, scale=0.4))


def general_integers(seed):
    rng = np.random.default_rng(seed)
    matrix = rng.integers(-3, 20, (6, 12))
    sides = matrix.sum(axis=1) * 1.7
    return rv.Problem.from_arrays(
        rng.integers(1, 30, 12), matrix, sides - 90, sides, -1, 5, np.arange(12) < 10, maximize=True
    )


def bare(brancher, **fields):
    """Without presolve, heuristics and cuts, even a small model branches."""
    return rv.Policy(solver="scip", settings=BARE, brancher=brancher, **fields)


@cache
def optimum(make, seed):
    return rv.solve(make(seed), "highs", gap=0).objective


@cache
def small_auction(seed):
    return next(rv.generate("auction", seed=seed, scale=0.25))


class Watcher:
    def __init__(self, look):
        self.look = look
        self.seen = []

    def score(self, node):
        self.seen.append(self.look(node))
        return Pseudocost().score(node)


def most_fractional(node):
    return Step(observe_node(node), int(abs(node.fractions - 0.5).argmin()))


def recorded(problem, actor=most_fractional, **options):
    steps = []

    def play(node):
        steps.append(actor(node))
        return np.eye(len(node.values))[steps[-1].action]

    episode, result = rv.play(
        problem, bare(Answers(play)), depth_first=True, observe=lambda _: steps[-1], **options
    )
    return rollout_of(episode, result.status == "optimal"), episode


def agreement(policy):
    """With strong branching, on new auctions. It counts nodes, and no clock stops it."""
    with mock.patch("resolvent.comparison.agreement._SECONDS", BUDGET):
        marks = [
            measure_agreement(auction(seed), "scip", policy, 1e-4, seed) for seed in range(50, 58)
        ]
    return Agreement.pooled([mark for mark in marks if mark])


def train_brancher(method, base, **options):
    """A short training run on auctions, with one tuning trial."""
    models = [auction(seed) for seed in range(20)]
    with mock.patch("resolvent.training.tuning._MOST_TRIALS", 1):
        return rv.train(models, method, BUDGET, start_from=base, progress=False, **options)


def gain_over_random(method, folder):
    """How much better than chance a trained rule follows strong branching, once it is stored."""
    train_brancher(method, bare(None)).save(folder / "a.policy")
    learned = agreement(rv.Policy.load(folder / "a.policy"))
    return learned.score_ratio - agreement(bare(Random())).score_ratio
