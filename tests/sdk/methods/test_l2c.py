from dataclasses import replace

import numpy as np
import pytest

import resolvent as rv
from branching_support import BARE, auction, general_integers, optimum
from patience import BUDGET
from resolvent.lp.root import solve_root
from resolvent.methods.l2c import training as l2c
from resolvent.methods.l2c.query import Query
from resolvent.training import tuning
from resolvent.training.context import SolveOptions
from support import market_split, storage

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("error")]
GRIDS = list(rv.generate("grid", count=27, scale=0.34))
PAST = GRIDS[:15]
UNSEEN = GRIDS[15:]
NEW = UNSEEN[0]


@pytest.fixture(scope="module")
def policy(tmp_path_factory):
    path = tmp_path_factory.mktemp("l2c") / "p"
    options = {"beam": 2, "guided_levels": 1000}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tuning, "_MOST_TRIALS", 1)
        patch.setattr(l2c, "_MOST_EPOCHS", 50)
        rv.train(PAST, "l2c", BUDGET, options=options, workers=1, progress=False).save(path)
    return rv.Policy.load(path)


def root_of(problem):
    return solve_root(SolveOptions("scip", 0, None, 0).record(problem, np.inf), None)[1]


def optimum_of(problem):
    return np.array(list(rv.solve(problem, "highs").values.values())) > 0.5


def test_half_of_an_optimum_tells_it_more_of_the_rest_than_a_vote_or_the_lp(policy):
    vote = np.mean([optimum_of(problem) for problem in PAST], axis=0) > 0.5
    rng = np.random.default_rng(0)
    hits = []
    for problem in UNSEEN:
        root = root_of(problem)
        query = Query.of(root)
        best = optimum_of(problem)
        is_given = query.is_open & (rng.random(len(best)) < 0.5)
        evidence = np.where(best, 1, -1) * is_given
        informed, blind = policy.conditioner.evaluate(query, [evidence, np.zeros_like(evidence)])
        guesses = np.array([informed.is_up, blind.is_up, vote, root.point > 0.5])
        hits.append((guesses == best)[:, query.is_open & ~is_given])
    with_evidence, *baselines = np.hstack(hits).mean(axis=1)
    assert with_evidence > max(baselines) + 0.05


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
    guide = policy.conditioner.guide(root_of(auction(1)))
    seen = []

    score = type(guide).score

    def spy(self, node):
        scores = score(self, node)
        seen.append(node.up_first is not None)
        return scores

    monkeypatch.setattr(type(guide), "score", spy)
    unaided = replace(policy, settings=BARE, ladder=rv.Ladder(cut_rounds=0, dives=0, searches=0))
    result = rv.solve(auction(1), policy=unaided, gap=0)
    assert seen and all(seen) and result.objective == pytest.approx(optimum(auction, 1))
