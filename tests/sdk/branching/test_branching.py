import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import resolvent as rv
from branching_support import auction, bare, general_integers, optimum
from patience import BUDGET
from resolvent.branching.rules import Pseudocost, Random, Strong
from resolvent.comparison.agreement import Agreement, measure_agreement
from resolvent.methods.imitation.brancher import confident_scores
from resolvent.methods.ranker.brancher import Ranker
from resolvent.policy.traits import is_foreign, ranges_of
from resolvent.presolve.standard import standard_form
from resolvent.training import dataset as dataset
from resolvent.training import tuning
from support import Answers, knapsack, storage

EAGER = rv.Branching(probes=5, margin=1e9)


class Watcher:
    def __init__(self, look):
        self.look, self.seen = look, []

    def score(self, node):
        self.seen.append(self.look(node))
        return Pseudocost().score(node)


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


def test_strong_branching_and_probes_make_smaller_trees():
    policies = bare(Random()), bare(Strong()), bare(Random(), branching=EAGER)
    random, strong, probing = (
        sum(rv.solve(auction(seed), policy=policy).nodes for seed in range(4))
        for policy in policies
    )
    assert random > 2 * strong and random > 2 * probing


def test_a_probe_that_is_not_kept_leaves_no_trace_in_pseudocosts_or_bounds():
    def state(node):
        bounds = [(v.getLbLocal(), v.getUbLocal()) for v in node.variables]
        return bounds, [
            node.model.getVarPseudocost(v, way) for v in node.variables for way in (0, 1)
        ]

    def look(node):
        before = state(node)
        Strong().score(node)
        return state(node) == before and not node.findings

    watcher = Watcher(look)
    rv.solve(auction(0), policy=bare(watcher))
    assert watcher.seen and all(watcher.seen)


def test_the_graph_is_scips_lp_through_cuts_presolve_and_restarts():
    def look(node):
        graph, rows = node.graph, node.model.getLPRowsData()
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


@pytest.mark.parametrize(
    "answer", [lambda node: 1 / 0, lambda node: node.values * np.nan, lambda node: [1.0] * 999]
)
def test_a_failing_rule_gives_way_to_the_solvers(answer):
    with pytest.warns(UserWarning, match="the brancher failed"):
        result = rv.solve(auction(0), policy=bare(Answers(answer)), gap=0)
    assert (result.objective, result.unused) == (pytest.approx(optimum(auction, 0)), ("brancher",))


def test_highs_has_no_use_for_a_brancher():
    assert rv.solve(knapsack(), "highs", "strong").unused == ("brancher",)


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


@pytest.fixture(autouse=True)
def agreement_counts_only_nodes(monkeypatch):
    monkeypatch.setattr("resolvent.comparison.agreement._SECONDS", BUDGET)


def agreement(policy):
    marks = (measure_agreement(auction(seed), policy, 1e-4, seed) for seed in range(50, 58))
    return Agreement.pooled([mark for mark in marks if mark])


def test_strong_branching_agrees_with_itself_and_random_does_not():
    strong, random = agreement(bare(Strong())), agreement(bare(Random()))
    assert strong.top_1 > 0.9 and strong.score_ratio > 0.95
    assert random.top_1 < 0.4 and random.cross_entropy > strong.cross_entropy


@pytest.fixture
def train(monkeypatch):
    monkeypatch.setattr(tuning, "_MOST_TRIALS", 1)
    monkeypatch.setattr(dataset, "_MOST_EPOCHS", 8)
    models = [auction(seed) for seed in range(20)]
    return lambda method, base: rv.train(models, method, BUDGET, start_from=base, progress=False)


@pytest.mark.filterwarnings("error:the brancher failed")
@pytest.mark.parametrize("method", ["ranker", "imitation", "generative"])
def test_a_learned_rule_follows_strong_branching_and_survives_its_file(train, method, tmp_path):
    train(method, bare(None)).save(tmp_path / "a.policy")
    learned = agreement(rv.Policy.load(tmp_path / "a.policy"))
    assert learned.score_ratio > agreement(bare(Random())).score_ratio + 0.15


def test_the_confidence_rule_prefers_a_steady_candidate_to_a_slightly_better_erratic_one():
    samples = np.array([[0.6, 1.1, 0.2], [0.6, 0.2, 0.2]])
    expected = [0.6, 0.65 * np.exp(-(0.45**2) / (0.65**2 + 1e-3)), 0.2]
    assert np.exp(confident_scores(samples)) == pytest.approx(expected)


def test_a_ranker_is_distilled_from_any_other_brancher(train):
    student = train("ranker", bare(Answers(lambda node: 8 * node.fractions))).brancher
    assert isinstance(student, Ranker)
    watcher = Watcher(
        lambda node: node.fractions.max() - node.fractions[student.score(node).argmax()]
    )
    rv.solve(auction(60), policy=bare(watcher))
    assert np.mean(watcher.seen) < 0.05


def test_probing_is_chosen_by_time(train):
    policy = train("probing", bare(Random()))
    assert policy.branching.probes > 0 or "no probes saved" in str(policy)


def test_a_family_that_never_branches_says_so():
    easy = [replace(storage(seed, 4), row_upper=np.full(12, np.inf)) for seed in range(5)]
    policy = rv.train(easy, "ranker", BUDGET, start_from="no-learning", progress=False)
    assert policy.brancher is None and policy.conditioner and "never branch" in str(policy)


def test_without_torch_the_message_gives_the_install_command(tmp_path):
    script = "import sys; sys.modules['torch'] = None; from resolvent.cli import main; main()"
    rv.write_problem(knapsack(), tmp_path / "a.mps")
    arguments = ["train", tmp_path, "--method", "imitation", "--out", tmp_path / "a.policy"]
    done = subprocess.run(
        [sys.executable, "-c", script, *arguments], capture_output=True, text=True
    )
    assert done.returncode == 2 and done.stderr.count("\n") == 1
    assert 'pip install ".[learn]"' in done.stderr


def test_settings_and_a_rule_are_left_out_on_another_family_but_not_at_another_size():
    models = map(auction, range(3))
    policy = rv.train(
        models, "gmi-strong", BUDGET, start_from=bare(None), options={"depth": 0}, workers=1
    )
    own, other = (next(rv.generate(name, scale=0.15)) for name in ("auction", "setcover"))
    assert rv.solve(own, policy=policy).unused == ()
    assert rv.solve(other, policy=policy).unused == ("settings", "brancher")
    assert rv.solve(other, policy=replace(policy, history=None)).unused == ()


@pytest.mark.parametrize("family", ["auction", "setcover", "indset", "knapsack", "tsp", "grid"])
def test_a_familys_transfer_size_is_not_foreign(family):
    larger = standard_form(next(rv.generate(family, size="transfer")))
    assert not is_foreign(larger, ranges_of(rv.generate(family, count=1)))
