import numpy as np
import pytest

from resolvent.branching.gumbel import Prediction, search


class Shrinking:
    """A node is a depth still to go. Action a takes a + 1 off it in both children."""

    def __init__(self, actions):
        self.actions = actions
        self.calls = []

    def predict(self, depth):
        return Prediction(depth, np.zeros(self.actions), size=float(depth))

    def __call__(self, moves):
        self.calls.append(len(moves))
        depths = [depth - action - 1 for depth, action in moves]
        return [[self.predict(depth)] * 2 if depth > 0 else [] for depth in depths]


@pytest.mark.parametrize("simulations", [6, 16, 50])
def test_the_search_overrules_a_misleading_prior(simulations):
    model = Shrinking(6)
    root = model.predict(20)._replace(logits=-0.1 * np.arange(6))
    plan = search(root, model, simulations)
    assert plan.action == plan.logits.argmax() == 5
    assert sum(plan.visits.values()) <= simulations


def test_halving_spends_most_on_the_best_and_batches_its_calls():
    model = Shrinking(30)
    plan = search(model.predict(1000), model, 50, width=10)
    assert sorted(plan.visits) == list(range(10)) and sum(plan.visits.values()) >= 49
    assert plan.visits[9] == max(plan.visits.values()) > 5 * plan.visits[0]
    assert model.calls[0] == 10 and len(model.calls) < 20


def test_a_trap_shows_only_to_a_deeper_search():
    looks = {"trap": 2.0, "honest": 3.0, "pit": 50.0, "end": 1.0}
    below = {"trap": ["pit"], "honest": ["end", "end"], "pit": ["pit"], "end": []}

    def model(moves):
        names = ([["trap", "honest"][a]] if state == "root" else below[state] for state, a in moves)
        return [[Prediction(name, np.zeros(1), looks[name]) for name in row] for row in names]

    root = Prediction("root", np.zeros(2), 4.0)
    assert search(root, model, 2).action == 0
    assert search(root, model, 10)[::2] == (1, 4.0)


def test_both_children_count_each_by_its_branchability():
    children = {0: [(1.0, 1.0), (9.0, 1.0)], 1: [(4.0, 1.0), (4.0, 1.0)], 2: [(20.0, 0.1), (5, 1)]}

    def model(moves):
        return [[Prediction(None, np.zeros(1), *child) for child in children[a]] for _, a in moves]

    plan = search(Prediction(None, np.zeros(3), 1.0), model, 3)
    assert (plan.action, plan.size) == (2, 1 + 2 + 5)


def test_gumbel_noise_samples_from_the_prior_and_untried_actions_keep_their_odds():
    def model(moves):
        return [[] for _ in moves]

    rng = np.random.default_rng(0)
    prior = np.array([0.6, 0.3, 0.1])
    root = Prediction(None, np.log(prior), 1.0)
    plans = [search(root, model, 2, noise=rng.gumbel(size=3)) for _ in range(1500)]
    assert np.bincount([plan.action for plan in plans]) / 1500 == pytest.approx(prior, abs=0.04)
    assert plans[0].logits == pytest.approx(root.logits)
