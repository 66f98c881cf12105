from types import SimpleNamespace

import numpy as np
import pytest

import resolvent as rv
from branching_support import Watcher, auction, bare, small_auction
from resolvent.branching.probing import (
    Branch,
    Split,
    capped,
    probe_path,
    probe_split,
    probing_mode,
    pruned_gain,
)
from resolvent.branching.rules import Strong
from support import Answers


@pytest.mark.slow
def test_a_probe_that_is_not_kept_leaves_no_trace_in_pseudocosts_or_bounds():
    def state(node):
        bounds = [(v.getLbLocal(), v.getUbLocal()) for v in node.variables]
        return bounds, [
            node.model.getVarPseudocost(v, way) for v in node.variables for way in (0, 1)
        ]

    def look(node):
        before = state(node)
        Strong().score(node)
        return state(node) == before and not node.kept_probes

    watcher = Watcher(look)
    rv.solve(auction(0), policy=bare(watcher))
    assert watcher.seen and all(watcher.seen)


def test_the_three_ways_to_probe_give_the_same_gains():
    def look(node):
        variable = node.variables[0]
        value = node.values[0]
        by_strong_branching = node.probe(np.arange(1))[:, 0]
        by_dive = probe_split(node, Split([variable], [1.0], int(value // 1)))
        with probing_mode(node.model):
            bounds = [probe_path(node.model, [Branch(variable, value, up)]) for up in (False, True)]
        seen.extend([by_strong_branching, by_dive, np.array(bounds) - node.objective])

    seen = []
    rv.solve(small_auction(1), policy=bare(Answers(look), branching=rv.Branching(depth=0)))
    assert seen[0].all() and seen[0] == pytest.approx(seen[1]) and seen[0] == pytest.approx(seen[2])


@pytest.mark.parametrize(
    ("gap", "expected"), [(1e20, [0, 3, 30]), (5.0, [0, 3, 5]), (2.0, [0, 2, 2])]
)
def test_a_pruned_child_gains_most_but_no_more_than_the_gap(gap, expected):
    gains = np.array([-1e-9, 3.0, np.inf])
    assert capped(SimpleNamespace(gap=gap), gains, pruned_gain(gains)).tolist() == expected
