from dataclasses import replace

import pytest

from branching_support import most_fractional, recorded, small_auction
from resolvent.training.replay import Replay
from resolvent.training.rollouts import CLOSED, Step, depth_first, level_by_level


def hand_made():
    """0 has children 1 and 4; 1 has 2 and 3; the up child of 0, which is 1, was visited first."""
    links = [(4, 1), (2, 3), (CLOSED, CLOSED), (CLOSED, CLOSED), (5, CLOSED), (CLOSED, CLOSED)]
    return [Step(None, 0, children=pair, order=tuple(sorted(pair))) for pair in links]


def test_k_steps_follow_the_solve_in_the_bbmdp_and_the_levels_in_the_treemdp():
    ours = depth_first(hand_made(), 0, 2)
    theirs = level_by_level(hand_made(), 0, 2)
    assert (ours.branched, sorted(ours.open)) == ([(0, 0), (1, 1)], [(2, 2), (3, 2), (4, 1)])
    assert (len(theirs.branched), theirs.open) == (3, [(2, 2), (3, 2), (5, 2)])
    assert len(depth_first(hand_made(), 0, 99).branched) == 6


def test_children_are_down_and_then_up():
    def look(node):
        branchings = node.depth and node.model.getCurrentNode().getParentBranchings()
        return replace(most_fractional(node), estimate=branchings and branchings[2][0])

    rollout, _ = recorded(small_auction(1), look)
    is_upper = [
        {rollout[s.children[k]].estimate for s in rollout if s.children[k] >= 0} for k in (0, 1)
    ]
    assert is_upper == [{1}, {0}]


def test_replay_stays_within_its_memory_and_follows_priorities():
    rollout, _ = recorded(small_auction(1))
    replay = Replay(megabytes=2, seed=0)
    for number in range(60):
        replay.add(rollout, [(number, "rare"), (number, "usual")], [1.0, 9.0])
        assert replay.nbytes <= 2 * 2**20
    numbers, kinds = zip(*replay.sample(2000)[1], strict=True)
    assert 0 < min(numbers) < max(numbers) == 59
    assert kinds.count("rare") == pytest.approx(200, abs=50)
