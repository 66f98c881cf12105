import numpy as np
import pytest

import resolvent as rv
from agent_support import take_turns, train_agent
from branching_support import general_integers, recorded, small_auction
from resolvent.methods.dqn import training as dqn
from resolvent.training.rollouts import (
    UNKNOWN,
)

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("error:the brancher failed")]


def test_targets_with_true_values_give_the_true_subtree_sizes():
    rollout, episode = recorded(small_auction(1))
    assert (
        rollout[0].size == len(rollout) == sum(bool(n.children) for n in episode.nodes.values()) > 5
    )
    size = {id(step.observation): step.size for step in rollout}
    for targets in ("bbmdp", "treemdp"):
        for step, reward, rest in dqn.transitions(rollout, dqn.Options(targets=targets)):
            assert (
                reward + sum(size[id(observation)] * weight for observation, weight in rest)
                == step.size
            )


def test_the_strong_branching_reward_at_one_half_sums_to_the_gap(monkeypatch):
    """Proposition 5.5.2 of the thesis."""
    monkeypatch.setattr(dqn, "_DISCOUNT", 0.5)
    rollout, _ = recorded(small_auction(1))
    root, *_ = dqn.transitions(rollout, dqn.Options(reward="strong", steps=100))
    assert len(rollout) <= 100 and root.reward == pytest.approx(1.0)


def test_an_unfinished_subtree_gives_no_target():
    rollout, _ = recorded(general_integers(1), options={"limits/totalnodes": 12})
    cut_short = {id(step) for step in rollout if UNKNOWN in step.children}
    targets = {id(example.step) for example in dqn.transitions(rollout, dqn.Options())}
    assert cut_short and not cut_short & targets


def test_dqn_resumes_from_its_last_checkpoint_and_keeps_the_best(tmp_path, monkeypatch):
    take_turns(monkeypatch)
    before = []

    def interrupt(event):
        before.append(event)
        raise KeyboardInterrupt

    arguments = {"checkpoints": tmp_path, "options": {"updates": 60}}
    with pytest.raises(KeyboardInterrupt):
        train_agent("dqn", on_progress=interrupt, **arguments)
    policy = train_agent("dqn", **arguments)
    curve = policy.history.curve
    steps = [point.steps for point in curve]
    assert list(curve[:1]) == before and steps == sorted(set(steps)) and steps[-1] == 60
    trees = [max(1, rv.solve(small_auction(k), policy=policy).nodes) for k in (6, 7)]
    assert np.sqrt(np.prod(trees)) == pytest.approx(min(point.value for point in curve))
