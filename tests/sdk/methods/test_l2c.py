from dataclasses import replace

import numpy as np
import pytest

import resolvent as rv
from branching_support import BARE, auction, bare, general_integers, optimum
from patience import BUDGET
from resolvent.lp.root import solve_root
from resolvent.methods.l2c import training as l2c
from resolvent.methods.l2c.query import Query
from resolvent.training import tuning
from resolvent.training.context import SolveOptions
from support import Answers, market_split, storage

pytestmark = pytest.mark.filterwarnings("error")
*PAST, NEW = rv.generate("grid", count=16, scale=0.34)


@pytest.fixture(scope="module")
def policy(tmp_path_factory):
    path, options = tmp_path_factory.mktemp("l2c") / "p", {"beam": 2, "guided_levels": 1000}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tuning, "_MOST_TRIALS", 1)
        patch.setattr(l2c, "_MOST_EPOCHS", 50)
        rv.train(PAST, "l2c", BUDGET, options=options, workers=1, progress=False).save(path)
    return rv.Policy.load(path)


def root_of(problem):
    return solve_root(SolveOptions("scip", 0, None, 0).record(problem, np.inf), None)[1]


def test_it_learns_the_optimum_from_half_of_it(policy):
    query, best = Query.of(root_of(NEW)), np.array(list(rv.solve(NEW).values.values()))
    is_given = query.is_open & (np.random.default_rng(0).random(len(best)) < 0.5)
    (prediction,) = policy.conditioner.evaluate(query, [np.where(best > 0.5, 1, -1) * is_given])
    assert (prediction.is_up == (best > 0.5))[query.is_open & ~is_given].mean() > 0.75


@pytest.mark.parametrize("beam", [1, 3])
def test_conditioning_decides_only_open_integers_above_the_threshold(policy, beam):
    query = Query.of(root_of(NEW))
    evidence, confidence, _ = replace(policy.conditioner, beam=beam, threshold=0.55).condition(
        query
    )
    assert evidence.any() and query.is_open[evidence != 0].all()
    assert confidence[evidence != 0].min() >= 0.55
    assert not replace(policy.conditioner, threshold=1.0).condition(query).evidence.any()


@pytest.mark.parametrize("solver", rv.SOLVERS)
def test_the_answer_is_proven_on_its_own_family_and_on_others(policy, solver):
    for problem in (NEW, storage(0), general_integers(0), auction(0)):
        result = rv.solve(problem, solver, policy, gap=0)
        assert (result.status, result.unused) == ("optimal", ())
        assert result.objective == pytest.approx(rv.solve(problem, "highs", gap=0).objective)


def test_a_run_without_the_proof_is_only_feasible(policy):
    trace = []
    result = rv.solve(
        market_split(),
        policy=policy,
        on_progress=trace.append,
        stop=lambda: any(point.objective is not None for point in trace),
    )
    assert result.status == "feasible"


def test_it_guides_scips_tree(policy, monkeypatch):
    guide, seen = policy.conditioner.guide(root_of(auction(1))), []

    score = type(guide).score

    def spy(self, node):
        scores = score(self, node)
        seen.append(node.up_first is not None)
        return scores

    monkeypatch.setattr(type(guide), "score", spy)
    unaided = replace(policy, settings=BARE, ladder=rv.Ladder(cut_rounds=0, dives=0, searches=0))
    result = rv.solve(auction(1), policy=unaided, gap=0)
    assert seen and all(seen) and result.objective == pytest.approx(optimum(auction, 1))


@pytest.mark.parametrize("is_up", [False, True])
def test_the_child_that_a_rule_prefers_is_visited_first(is_up):
    def score(node):
        node.up_first = np.full(len(node.values), is_up)
        return node.fractions

    episode, result = rv.play(general_integers(1), bare(Answers(score)), depth_first=True, gap=0)
    visits = [[episode.nodes[k].visit for k in node.children] for node in episode.nodes.values()]
    both = [pair for pair in visits if len(pair) == 2 and None not in pair]
    assert both and all((up < down) == is_up for down, up in both)
    assert result.objective == pytest.approx(optimum(general_integers, 1))


def test_windows_improve_the_first_point_and_prove_nothing(monkeypatch):
    monkeypatch.setattr("resolvent.engine.solver.Solver.prove", lambda *_: None)
    observed = dict(zip(NEW.names, NEW.lower, strict=True))
    start = {f"state({v},1)": observed[f"state({v},1)"] for v in range(25)}
    rungs = {"cut_rounds": 0, "dives": 0, "searches": 0, "free_share": 0.3}
    policies = (
        replace(rv.BUILT_IN["no-learning"], ladder=rv.Ladder(windows=count, **rungs))
        for count in (0, 2)
    )
    plain, windowed = (rv.solve(NEW, policy=policy, start=start) for policy in policies)
    assert windowed.status == "feasible" and windowed.objective > plain.objective + 1
