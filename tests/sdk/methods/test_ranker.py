from dataclasses import replace

import numpy as np
import pytest

import resolvent as rv
from agent_support import take_turns
from branching_support import Watcher, auction, bare, gain_over_random, train_brancher
from patience import BUDGET
from resolvent.branching.rules import Random
from resolvent.methods.ranker.brancher import Ranker
from resolvent.training import tuning
from support import Answers, storage

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("error:the brancher failed")]


def test_it_follows_strong_branching_and_survives_its_file(tmp_path):
    assert gain_over_random("ranker", tmp_path) > 0.15


def test_a_ranker_is_distilled_from_any_other_brancher():
    student = train_brancher("ranker", bare(Answers(lambda node: 8 * node.fractions))).brancher
    assert isinstance(student, Ranker)
    watcher = Watcher(
        lambda node: node.fractions.max() - node.fractions[student.score(node).argmax()]
    )
    rv.solve(auction(60), policy=bare(watcher))
    assert np.mean(watcher.seen) < 0.05


def test_a_family_that_never_branches_says_so():
    easy = [replace(storage(seed, 4), row_upper=np.full(12, np.inf)) for seed in range(5)]
    policy = rv.train(easy, "ranker", BUDGET, start_from="no-learning", progress=False)
    assert policy.brancher is None and policy.conditioner and "never branch" in str(policy)


@pytest.mark.parametrize(("nodes_per_probe", "is_kept"), [(0, True), (1000, False)])
def test_probing_is_kept_only_if_it_saves_time(monkeypatch, nodes_per_probe, is_kept):
    """Time is counted in nodes here. Probes save nodes either way, and only their price differs."""
    nodes = {True: [], False: []}  # by whether the policy probes

    def counted(run, policies, first):
        outcomes = [run(policy) for policy in policies]
        costs = []
        for policy, (result, *_) in zip(policies, outcomes, strict=True):
            nodes[policy.branching.probes > 0].append(result.nodes)
            costs.append(result.nodes + nodes_per_probe * policy.branching.probes)
        return outcomes, 1e-2 * np.array(costs)

    take_turns(monkeypatch)
    monkeypatch.setattr("resolvent.training.race.time_in_turn", counted)
    monkeypatch.setattr(tuning, "_CAP", BUDGET)
    policy = train_brancher("probing", bare(Random()), workers=1)
    assert np.mean(nodes[True]) < np.mean(nodes[False])
    assert (policy.branching.probes > 0) == is_kept
    assert ("no probes saved" in str(policy)) != is_kept
