"""The `basis` method's predicted statuses."""

from dataclasses import replace

import highspy
import numpy as np
import pytest

import resolvent as rv
from patience import BUDGET
from resolvent.io.to_highs import to_highs
from resolvent.lp.root import solve_root
from resolvent.methods.basis.prediction import PredictedBases
from resolvent.methods.basis.regression import Solved, fit_statuses
from resolvent.methods.basis.votes import StoredBases
from resolvent.training.context import SolveOptions
from support import storage

pytestmark = pytest.mark.slow


def lps(seeds, steps=96):
    return [rv.relax(storage(seed, steps)) for seed in seeds]


def fitted(problems):
    solved = []
    for problem in problems:
        lp, root = solve_root(SolveOptions("highs", 0, None, 0).record(problem, np.inf), None)
        solved.append(Solved(root.problem, lp.statuses(root), root.point))
    votes = StoredBases.by_vote((s.problem.shape, s.statuses) for s in solved)
    alike = [s for s in solved if s.problem.shape == problems[0].shape]
    return votes, fit_statuses(votes, alike, 0, np.inf)


@pytest.fixture(scope="module")
def starts():
    return fitted(lps(range(24)) + lps(range(3), 12))


def solves(problems, start):
    return [rv.solve(lp, policy=rv.Policy(lp_start=start), lp_method="simplex") for lp in problems]


def test_predicted_statuses_beat_the_vote_with_the_same_answers(starts):
    cold, voted, predicted = (solves(lps(range(50, 58)), start) for start in (None, *starts))
    counts = [sum(result.iterations for result in runs) for runs in (cold, voted, predicted)]
    assert counts[2] < 0.85 * counts[1] < 0.85 * counts[0]
    assert [r.objective for r in predicted] == pytest.approx([r.objective for r in cold])


def test_other_shapes_get_their_vote_or_nothing(starts):
    known, unknown = lps([9], 12) + lps([9], 13)
    assert np.array_equal(*(start.predict(known).basis for start in starts))
    assert solves([unknown], starts[1])[0].unused == ("lp_start",)


def test_predicted_statuses_are_stored_whole(starts, tmp_path):
    rv.Policy(lp_start=starts[1]).save(tmp_path / "basis.policy")
    loaded = rv.Policy.load(tmp_path / "basis.policy").lp_start
    (problem,) = lps([60])
    assert isinstance(loaded, PredictedBases)
    assert np.array_equal(loaded.predict(problem).basis, starts[1].predict(problem).basis)


@pytest.mark.parametrize("kept", [("cost",), ("row_lower", "row_upper")])
def test_a_family_may_vary_only_its_costs_or_only_its_sides(kept):
    first, *others = lps(range(18), 12)
    family = [replace(lp, **{name: getattr(first, name) for name in kept}) for lp in others]
    (result,) = solves(family[-1:], fitted(family[:-1])[1])
    assert result.objective == pytest.approx(rv.solve(family[-1]).objective) and not result.unused


def test_there_is_nothing_to_predict_where_no_status_varies():
    assert fitted(lps([0] * 16, 12))[1] is None


def test_training_gives_a_start_that_saves_iterations(monkeypatch):
    monkeypatch.setattr(
        "resolvent.methods.basis.training._TIMED", 0
    )  # or a race might keep the vote
    policy = rv.train(lps(range(30)), "basis", BUDGET, workers=1, progress=False)
    assert isinstance(policy.lp_start, PredictedBases)
    cold, warm = (solves(lps(range(50, 55)), start) for start in (None, policy.lp_start))
    assert sum(r.iterations for r in warm) < 0.7 * sum(r.iterations for r in cold)


def test_a_worker_solves_relaxations_after_other_code_ran_highs_on_two_threads():
    (problem,) = lps([0], 12)
    theirs = to_highs(problem)
    theirs.resetThreadScheduler(True)
    theirs.setOptionValue("threads", 2)
    assert theirs.run() == highspy.HighsStatus.kOk
    _, root = solve_root(SolveOptions("highs", 0, None, 0).record(problem, np.inf), None)
    assert -root.objective == pytest.approx(theirs.getObjectiveValue())
