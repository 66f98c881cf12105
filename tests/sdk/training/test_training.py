from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pyomo.environ as pyo
import pytest

import resolvent as rv
from daily import depots
from patience import BUDGET
from resolvent import pairing
from resolvent.checkpoints import Store
from resolvent.heuristics.conditioner import NearestInteger
from resolvent.memory.strategy import Strategy
from resolvent.method import METHODS
from resolvent.methods.reuse import training as reuse
from resolvent.training import loop as training
from resolvent.training import race as timing
from resolvent.training import tuning
from resolvent.training.context import SolveOptions
from support import market_split, storage

FAMILY = [storage(seed) for seed in range(10)]


@pytest.fixture(autouse=True)
def few_trials(monkeypatch):
    """Training then ends when its work does, so a generous budget costs no time."""
    monkeypatch.setattr(tuning, "_MOST_TRIALS", 3)


def train(models, method, **options):
    return rv.train(models, method, BUDGET, progress=False, **options)


def relaxed(problem):
    return replace(problem, integer=np.zeros_like(problem.integer))


@pytest.mark.slow
def test_primal_predicts_better_than_rounding(solver):
    policy = train([storage(seed, 48) for seed in range(30)], "primal", solver=solver, gap=5e-3)

    class Marker:
        right = np.zeros(2)

        def predict(self, vertex, columns):
            guesses = [c.predict(vertex, columns) for c in (policy.conditioner, NearestInteger())]
            self.right += [np.sum(guess.values == best[columns]) for guess in guesses]
            return guesses[0]

    marking = rv.Policy(conditioner=Marker(), ladder=rv.Ladder(cut_rounds=0, dives=1, searches=0))
    for problem in (storage(seed, 48) for seed in range(100, 108)):
        best = np.array([*rv.solve(problem, "highs").values.values()])
        rv.solve(problem, policy=marking, gap=0.01)
    assert Marker.right[0] > Marker.right[1]
    assert rv.solve(storage(50), policy=policy).solver == solver


@pytest.mark.slow
def test_a_stored_basis_saves_iterations():
    policy = train(map(relaxed, FAMILY), "basis")
    unseen = [relaxed(storage(seed)) for seed in range(50, 55)]
    slack = replace(policy.lp_start, statuses=np.repeat([0, 1], [72, 72]))
    warm, cold = (
        sum(rv.solve(lp, policy=replace(policy, lp_start=start)).iterations for lp in unseen)
        for start in (policy.lp_start, slack)
    )
    assert warm < 0.7 * cold


@pytest.mark.slow
def test_settings_stay_within_the_allow_list(solver):
    policy = train(FAMILY, "settings", solver=solver)
    (trial,) = policy.history.trials
    assert trial.kept == bool(policy.settings)
    assert rv.solve(storage(50), policy=policy).status == "optimal"


@pytest.mark.slow
def test_auto_tries_every_method_and_says_what_it_kept(capsys):
    policy = rv.train(FAMILY, budget=BUDGET, gap=5e-3)
    trials = {trial.part: trial for trial in policy.history.trials}
    assert list(trials) == ["reuse", "basis", "primal", "settings", "ranker", "probing", "all"]
    assert (policy.lp_start is not None) == (trials["basis"].kept and trials["all"].kept)
    assert all(trial.speed_up > 1 for trial in trials.values() if trial.kept and trial.speed_up)
    assert "the faster stock solver" in trials["all"].note and trials["all"].interval
    assert str(trials["primal"]) in capsys.readouterr().err


@pytest.mark.parametrize(("seconds", "kept"), [([2, 1], True), ([1, 1], False), ([1, 2], False)])
@pytest.mark.slow
def test_auto_keeps_a_part_only_if_it_is_faster_on_the_last_models(monkeypatch, seconds, kept):
    timed = []

    def race(context, label, policies, problems, deadline, **options):
        timed.append([problem.name for problem in problems])
        assert not {*problems} & {*context.fit, *context.tune}
        return np.array([seconds] * len(problems), float)

    monkeypatch.setattr(training, "race", race)
    monkeypatch.setattr(
        training, "against_stock", lambda *_: (rv.Trial(part="all", kept=True), None)
    )
    monkeypatch.setattr(
        training, "METHODS", {"basis": replace(METHODS["basis"], share=lambda *_: 1.0)}
    )
    assert (train(FAMILY, "auto", solver="scip").lp_start is not None) == kept
    assert timed == [["storage_8", "storage_9"]]


@pytest.mark.parametrize(
    ("named", "seconds", "speed_up", "instead"),
    [
        (None, [1, 8, 2], 2, None),
        (None, [4, 8, 2], 0.5, "highs"),
        ("scip", [4, 8, 2], 0.5, None),
        ("scip", [4, 3, 2], 0.5, "scip"),
    ],
)
def test_auto_reports_its_gain_over_the_faster_stock_solver_and_never_loses_to_it(
    monkeypatch, named, seconds, speed_up, instead
):
    """The seconds are the policy's, stock SCIP's and stock HiGHS's."""

    def with_settings(context, policy, *rest):
        return replace(policy, settings={"conflict/enable": False})

    def run(context, label, key, task, problems, deadline):
        timed = {"seconds": np.array(seconds, float), "is_stopped": np.zeros(3, bool)}
        return [(k, timed) for k in range(len(problems))]

    monkeypatch.setattr(training, "_assemble", with_settings)
    monkeypatch.setattr(rv.TrainingContext, "run", run)
    monkeypatch.setattr(training, "likely_solver", lambda *_: "scip")
    policy = train(FAMILY, "auto", solver=named)
    (trial,) = policy.history.trials
    assert (trial.speed_up, *trial.interval) == pytest.approx([speed_up] * 3)
    assert "over stock HiGHS" in trial.note and trial.kept == (instead is None)
    assert (policy.solver, bool(policy.settings)) == (instead or "scip", instead is None)


def test_auto_keeps_what_reuse_found_even_with_no_time_to_race_it(monkeypatch):
    found = replace(
        METHODS["reuse"], fit=lambda *_: replace(rv.as_policy("no-learning"), solver="scip")
    )
    monkeypatch.setattr(training, "METHODS", {"reuse": found})
    monkeypatch.setattr(rv.TrainingContext, "run", lambda *_: [])
    policy = train(FAMILY, "auto")
    assert policy.conditioner and [trial.kept for trial in policy.history.trials] == [True, True]


@pytest.mark.slow
def test_reuse_gives_a_policy_that_is_stored_whole(monkeypatch, tmp_path):
    strategy = Strategy("scip", "no cuts", points="search", pseudocosts=True, lazy_rows=True)
    monkeypatch.setattr(reuse, "leader_of", lambda *_: strategy)
    policy = train(map(depots, range(10)), "reuse", out=tmp_path / "p")
    stored = rv.Policy.load(tmp_path / "p")
    assert (stored.fingerprint, stored.reuse) == (policy.fingerprint, strategy.reuse)
    assert len(stored.experience.matched(depots(0)).points) == 8  # none that validates it
    assert "points (search)" in str(stored)
    result = rv.solve(depots(20), policy=stored)
    assert result.status == "optimal" and "points" in result.stages and not result.unused


def test_a_race_stops_a_run_that_has_clearly_lost(monkeypatch):
    limits = []

    def solve(problem, solver, policy, gap, limit, *rest):
        limits.append(limit)
        end = rv.StopReason.PROVEN if policy.gives_advice else rv.StopReason.TIME_LIMIT
        return rv.Result("feasible", end, "scip", 0.0, seconds=2.0)

    monkeypatch.setattr(timing, "solve", solve)
    race = timing.Race([rv.Policy(), rv.as_policy("no-learning")], {}, patience=4)
    assert race(FAMILY[0], SolveOptions("scip", 1e-4, None, 0), np.inf) is not None
    assert limits == [np.inf, pytest.approx(8.1)]


def test_a_method_with_nothing_to_learn_says_so():
    policy = train(map(relaxed, FAMILY), "primal")
    assert policy.conditioner is None and "no integer variables" in str(policy)


@pytest.mark.slow
def test_an_interrupted_run_resumes_from_its_stored_solves(monkeypatch, tmp_path):
    put, stored = Store.put, []

    def interrupted_after_four(self, key, arrays):
        put(self, key, arrays)
        stored.append(key)
        if len(stored) == 4:
            raise KeyboardInterrupt

    monkeypatch.setattr(Store, "put", interrupted_after_four)
    (tmp_path / "mine.txt").touch()
    with pytest.raises(KeyboardInterrupt):
        train(FAMILY, "basis", checkpoints=tmp_path)
    assert len(list(tmp_path.glob("*/*.npz"))) == 4
    assert train(FAMILY, "basis", checkpoints=tmp_path).lp_start is not None
    assert len(set(stored)) == len(stored) > 4  # nothing was solved twice
    assert [path.name for path in tmp_path.iterdir()] == ["mine.txt"]


def test_one_pyomo_model_may_be_changed_and_yielded_again(monkeypatch):
    m = pyo.ConcreteModel()
    m.need = pyo.Param(mutable=True, initialize=0)
    m.x = pyo.Var(bounds=(m.need, None))
    m.cost = pyo.Objective(expr=m.x)

    def days():
        for m.need in range(5):
            yield m

    split, seen = training._split, []
    monkeypatch.setattr(training, "_split", lambda models: seen.extend(models) or split(models))
    train(days(), "primal")
    assert [problem.lower[0] for problem in seen] == [0, 1, 2, 3, 4]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"method": "magic"}, "unknown method"),
        ({"budget": 0}, "budget"),
        ({"models": FAMILY[:1]}, "at least 2 models"),
        ({"models": FAMILY[0]}, "not a single model"),
        ({"models": "nowhere"}, "not a folder"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(rv.InputError, match=message):
        rv.train(**{"models": FAMILY} | arguments)


def test_auto_leaves_out_the_ladder_where_its_gap_stays_wide(monkeypatch):
    for_ladder = {name: method for name, method in METHODS.items() if method.is_for_ladder}
    monkeypatch.setattr(training, "METHODS", for_ladder)
    trials = train(
        [market_split(3, seed) for seed in range(5)], "auto", solver="scip"
    ).history.trials
    assert {(t.kept, t.note) for t in trials[:2]} == {(False, "the ladder leaves gaps of over 2%")}


@pytest.mark.parametrize(("spent", "counts"), [(5.0, True), (1.5, False)])
def test_a_run_cut_short_by_the_deadline_counts_once_it_has_lost(monkeypatch, spent, counts):
    ends = iter([rv.StopReason.PROVEN, rv.StopReason.TIME_LIMIT])
    clock = iter([0.0, 1.0, 1.0, 1.0 + spent])
    monkeypatch.setattr(pairing, "time", SimpleNamespace(process_time=clock.__next__))
    monkeypatch.setattr(timing, "solve", lambda *_: rv.Result("feasible", next(ends), "scip", 0.0))
    heat = timing.Race([rv.Policy()] * 2, {})(FAMILY[0], SolveOptions("scip", 1e-4, None, 0), 0.0)
    assert heat["seconds"].tolist() == [spent, 1.0] if counts else heat is None
