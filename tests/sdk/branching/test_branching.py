from dataclasses import replace

import numpy as np
import pytest

import resolvent as rv
from branching_support import Watcher, agreement, auction, bare, general_integers, optimum
from patience import BUDGET
from resolvent.branching.rules import Pseudocost, Random, Strong
from resolvent.policy.traits import is_foreign, ranges_of
from resolvent.presolve.standard import standard_form
from support import Answers, knapsack

EAGER = rv.Branching(probes=5, margin=1e9)


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("make", [auction, general_integers])
@pytest.mark.parametrize(
    "policy",
    [
        bare(Random()),
        bare(Pseudocost()),
        bare(Strong()),
        bare(Random(), branching=EAGER),
        bare(Pseudocost(), branching=rv.Branching(probes=3, reliability=1, depth=3)),
        rv.Policy(brancher=Random(), branching=EAGER),
    ],
)
def test_no_rule_changes_the_answer(make, policy):
    for seed in range(6):
        result = rv.solve(make(seed), policy=policy, gap=0)
        assert (result.status, result.unused) == ("optimal", ())
        assert result.objective == pytest.approx(optimum(make, seed))


@pytest.mark.slow
def test_strong_branching_and_probes_make_smaller_trees():
    policies = bare(Random()), bare(Strong()), bare(Random(), branching=EAGER)
    random, strong, probing = (
        sum(rv.solve(auction(seed), policy=policy).nodes for seed in range(4))
        for policy in policies
    )
    assert random > 2 * strong and random > 2 * probing


@pytest.mark.slow
def test_the_graph_is_scips_lp_through_cuts_presolve_and_restarts():
    def look(node):
        graph = node.graph
        rows = node.model.getLPRowsData()
        values = np.sinh(graph.columns[:, 3].astype(float))
        expected = [node.model.getRowLPActivity(row) - row.getConstant() for row in rows]
        activity = graph.matrix @ values / node.snapshot.rows(rows).factor
        is_right = np.allclose(activity, expected, atol=1e-3, rtol=1e-4)
        is_right &= np.allclose(values[node.columns], node.values, atol=1e-5)
        is_right &= all(np.isfinite(part).all() for part in (*graph[:2], node.features))
        return is_right, graph.matrix.shape[0], node.snapshot, node.model.getNSols()

    watcher = Watcher(look)
    options = {"heuristics/emphasis": "off", "limits/autorestartnodes": 6, "limits/totalnodes": 40}
    options |= {"separating/gomory/freq": 1, "separating/maxroundsroot": 1}
    problem = next(rv.generate("auction", scale=0.8))
    assert rv.solve(problem, policy=rv.Policy(brancher=watcher), options=options).unused == ()
    right, heights, snapshots, solutions = zip(*watcher.seen, strict=True)
    assert all(right) and solutions[0] == 0
    assert len(set(heights)) > len(set(snapshots)) > 1


def test_below_its_depth_the_solver_takes_over():
    watcher = Watcher(lambda node: node.depth)
    episode, _ = rv.play(general_integers(0), bare(watcher, branching=rv.Branching(depth=1)))
    assert max(watcher.seen) == 1 < max(n.depth for n in episode.nodes.values() if n.children)


@pytest.mark.slow
@pytest.mark.parametrize(
    "answer", [lambda node: 1 / 0, lambda node: node.values * np.nan, lambda node: [1.0] * 999]
)
def test_a_failing_rule_gives_way_to_the_solvers(answer):
    with pytest.warns(UserWarning, match="the brancher failed"):
        result = rv.solve(auction(0), policy=bare(Answers(answer)), gap=0)
    assert (result.objective, result.unused) == (pytest.approx(optimum(auction, 0)), ("brancher",))


def test_highs_has_no_use_for_a_brancher():
    assert rv.solve(knapsack(), "highs", "strong").unused == ("brancher",)


@pytest.mark.slow
@pytest.mark.parametrize("depth_first", [False, True])
@pytest.mark.parametrize("brancher", [None, Random()])
def test_subtree_sizes_sum_to_scips_count(brancher, depth_first):
    for problem in (auction(1), general_integers(1), general_integers(2)):
        episode, result = rv.play(
            problem, bare(brancher), depth_first=depth_first, observe=lambda node: node.depth
        )
        nodes = episode.nodes
        assert episode.size == result.nodes == sum(n.visit is not None for n in nodes.values())
        for node in (node for node in nodes.values() if node.children):
            assert node.observation == node.depth and (node.action is None) == (brancher is None)
            visits = sorted(nodes[k].visit for k in node.children if nodes[k].visit is not None)
            if depth_first and visits:  # a subtree is one unbroken run of visits
                assert visits[0] == node.visit + 1 and visits[-1] < node.visit + node.size


def test_children_that_are_never_visited_are_recorded():
    episode, _ = rv.play(general_integers(1), bare(Random()), depth_first=True)
    assert any(node.visit is None and node.size == 0 for node in episode.nodes.values())


@pytest.mark.slow
def test_strong_branching_agrees_with_itself_and_random_does_not():
    strong = agreement(bare(Strong()))
    random = agreement(bare(Random()))
    assert strong.top_1 > 0.9 and strong.score_ratio > 0.95
    assert random.top_1 < 0.4 and random.cross_entropy > strong.cross_entropy


@pytest.mark.slow
def test_settings_and_a_rule_are_left_out_on_another_family_but_not_at_another_size():
    models = map(auction, range(3))
    policy = rv.train(
        models, "gmi-strong", BUDGET, start_from=bare(None), options={"depth": 0}, workers=1
    )
    own, other = (next(rv.generate(name, scale=0.15)) for name in ("auction", "setcover"))
    assert rv.solve(own, policy=policy).unused == ()
    assert rv.solve(other, policy=policy).unused == ("settings", "brancher")
    assert rv.solve(other, policy=replace(policy, history=None)).unused == ()


@pytest.mark.slow
@pytest.mark.parametrize("family", ["auction", "setcover", "indset", "knapsack", "tsp", "grid"])
def test_a_familys_transfer_size_is_not_foreign(family):
    larger = standard_form(next(rv.generate(family, size="transfer")))
    assert not is_foreign(larger, ranges_of(rv.generate(family, count=1)))
