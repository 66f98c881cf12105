"""The flows. RESOLVENT_TEST_DEVICE names the device that they train on; by default the CPU."""

import json
import os
from dataclasses import replace

import numpy as np
import pytest

import resolvent as rv
from patience import BUDGET
from resolvent.lp.scaling import Scaled
from resolvent.methods.flow.convergence import PATHS, clock_at, share_at, source
from resolvent.methods.flow.network import FieldNetwork
from resolvent.methods.flow.paths import Tracer
from resolvent.methods.flow.pdhg import FEATURES, MOVES, PDHG
from resolvent.methods.flow.training import PRESETS
from resolvent.presolve.standard import standard_form
from resolvent.training.context import SolveOptions
from support import open_ended_milp, storage

pytestmark = pytest.mark.slow
FAMILY = list(rv.generate("auction-lp", 30, scale=0.25))
UNSEEN = list(rv.generate("auction-lp", 6, seed=1, scale=0.25))
TERMS = SolveOptions("highs", 1e-4, None, 0)


def train(models, method, checkpoints, **options):
    device = os.environ.get("RESOLVENT_TEST_DEVICE", "cpu")
    terms = {"workers": 1, "progress": False, "checkpoints": checkpoints, "device": device}
    return rv.train(models, method, BUDGET, options=options, **terms)


@pytest.fixture(scope="module", params=PATHS)
def policy(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("checkpoints")
    return train(FAMILY, f"flow-{request.param}", folder, probe=4, epochs=18)


def with_flow(policy, **changes):
    return replace(policy, lp_start=replace(policy.lp_start, **changes))


def integrating(policy, *how):
    return replace(policy, lp_start=policy.lp_start.integrating(*how))


def error(policy):
    """The mean distance of the estimated values from the optimal ones."""
    pairs = ((rv.estimate(problem, policy), rv.solve(problem, "highs")) for problem in UNSEEN)
    return np.mean([abs(a.values[name] - b.values[name]) for a, b in pairs for name in a.values])


def test_training_beats_the_untrained_network(policy):
    untrained = with_flow(policy, weights=FieldNetwork(*policy.lp_start.sizes).weights())
    assert error(policy) < error(untrained)
    assert min(point.value for point in policy.history.curve) < policy.history.curve[0].value


@pytest.mark.parametrize("method", rv.LP_METHODS)
def test_a_flow_starts_every_method(policy, method):
    cold, warm = (
        [rv.solve(lp, policy=p, lp_method=method) for lp in UNSEEN] for p in (None, policy)
    )
    assert [r.objective for r in warm] == pytest.approx([r.objective for r in cold], 2e-4)
    assert not any(result.unused for result in warm)
    if method in ("simplex", "ipm"):
        assert sum(r.iterations for r in warm) < 0.9 * sum(r.iterations for r in cold)


def test_it_integrates_as_far_and_as_finely_as_asked(policy):
    errors = [error(integrating(policy, *how)) for how in [(8, 0.5), (8, 0.95), (8, 1)]]
    assert errors == sorted(errors, reverse=True)
    assert rv.estimate(UNSEEN[0], integrating(policy, None)).primal < 0.5
    for how in [(0,), (2.5,), (8, 0), (8, 1.1)]:
        with pytest.raises(rv.InputError, match="must be"):
            integrating(policy, *how)


def test_a_flow_is_stored_whole(policy, tmp_path, cli):
    policy.save(tmp_path / "flow.policy")
    rv.write_problem(UNSEEN[0], tmp_path / "a.mps")
    loaded = rv.Policy.load(tmp_path / "flow.policy")
    assert rv.estimate(UNSEEN[0], loaded).values == rv.estimate(UNSEEN[0], policy).values
    arguments = tmp_path / "a.mps", "--policy", tmp_path / "flow.policy", "--json"
    status, out, _ = cli("estimate", *arguments)
    assert (status, json.loads(out)["status"]) == (0, "estimate")
    assert json.loads(out)["objective"] == pytest.approx(rv.solve(UNSEEN[0]).objective, 0.1)
    with pytest.raises(ValueError, match="sizes"):
        with_flow(policy, sizes=np.array([FEATURES, MOVES, 1024, 1024, 1]))


def test_a_foreign_or_broken_flow_changes_no_answer(policy):
    broken = with_flow(policy, weights=policy.lp_start.weights * np.nan)
    assert rv.solve(UNSEEN[0], policy=broken, lp_method="ipm").fallbacks == ("cold",)
    assert rv.solve(UNSEEN[0], policy=integrating(broken, None)).fallbacks == ("cold",)
    for problem in (rv.relax(open_ended_milp(seed)) for seed in range(8)):
        exact = rv.solve(problem)
        warm = rv.solve(problem, policy=policy, lp_method="ipm")
        assert warm.status == exact.status
        assert (warm.objective or 0) == pytest.approx(exact.objective or 0, 1e-6)


def test_a_flow_starts_the_root_of_a_milp(tmp_path):
    policy = train(map(storage, range(5)), "flow-ot", tmp_path, epochs=2)
    warm, cold = (rv.solve(storage(9), "scip", p) for p in (policy, "no-learning"))
    assert warm.objective == pytest.approx(cold.objective, 1e-4)
    assert not warm.unused and warm.iterations < cold.iterations


def test_lps_without_an_optimum_teach_nothing():
    endless = rv.Problem.from_arrays([-1, -2], [[1, -1]], 0, 0)
    assert [Tracer(path, 0.4)(endless, TERMS, np.inf) for path in PATHS] == [{}] * 3


@pytest.mark.parametrize("path", PATHS)
def test_a_path_leads_from_near_its_source_to_the_optimum(path):
    problem = standard_form(FAMILY[0])
    scaled = Scaled.of(problem)
    n = problem.shape[1]
    knots = Tracer(path, 0.4)(problem, TERMS, np.inf)["path"]
    assert problem.objective(knots[-1, :n]) == pytest.approx(rv.solve(problem).objective, 1e-5)
    states = knots / np.concatenate(scaled.units)
    assert 0.05 < np.std(states[0] - np.concatenate(scaled.to_scaled(source(path, scaled)))) < 0.15
    covered = np.linalg.norm(states[4] - states[0]) / np.linalg.norm(states[-1] - states[0])
    assert (covered == pytest.approx(share_at(4 / 32), 1e-3)) == (path == "ot")
    assert clock_at(share_at(0.3)) == pytest.approx(0.3)


def test_pdhg_converges_and_keeps_its_lps_apart():
    scaled = [Scaled.of(standard_form(lp)).problem for lp in (FAMILY[0], rv.relax(storage(0)))]
    ends = PDHG(scaled, 1000).run(np.zeros(sum(sum(lp.shape) for lp in scaled)))
    alone = PDHG(scaled[:1], 1000).run(np.zeros(sum(scaled[0].shape)))
    first, second = np.split(ends, np.cumsum([lp.shape[1] for lp in scaled]))[:2]
    assert first == pytest.approx(alone[: len(first)], abs=1e-6)
    assert scaled[1].objective(second) == pytest.approx(rv.solve(scaled[1]).objective, 1e-2)


@pytest.mark.parametrize("policy", ["ot"], indirect=True)
def test_the_thesis_preset_builds_and_runs(policy):
    sizes = np.array([FEATURES, MOVES, *PRESETS["thesis"][0]])
    large = with_flow(policy, sizes=sizes, weights=FieldNetwork(*sizes).weights())
    assert sizes[2:].tolist() == [256, 8, 3]
    assert rv.estimate(UNSEEN[0], integrating(large, 2)).gap < 1
