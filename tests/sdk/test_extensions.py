"""A method and a solver from outside the package work everywhere, through public names alone."""

import itertools
import os
import subprocess
import sys
from dataclasses import dataclass, replace

import numpy as np
import pydantic
import pytest

import resolvent as rv
from agent_support import take_turns
from patience import BUDGET, PATIENCE
from resolvent import method, registry


def toy_solver():
    """Defined in here, it reaches workers by value, as from a user's own script."""

    class Enumeration(rv.Backend):
        name = "enumeration"
        tunable = {"order": ("up", "down")}  # noqa: RUF012

        def solve(self, job):
            problem = job.problem
            ranges = map(range, problem.lower.astype(int), problem.upper.astype(int) + 1)
            points = np.array([*itertools.product(*ranges)], float)
            if job.settings.get("order") == "down":
                points = points[::-1]
            rows = points @ problem.matrix.T
            points = points[((rows >= problem.row_lower) & (rows <= problem.row_upper)).all(axis=1)]
            if not len(points):
                return rv.Outcome(rv.End.INFEASIBLE)
            best = min(points, key=problem.objective)
            return rv.Outcome(rv.End.SOLVED, best, problem.objective(best), nodes=len(points))

    return Enumeration()


def toy_method():
    @dataclass(frozen=True)
    class LastOptimum(rv.Part):
        role = "last_optimum"
        stage = rv.Stage.START
        point: np.ndarray

        def apply(self, state):
            state.offer(self.point)

    def fit(context, base, deadline):
        values = rv.solve(context.fit[-1], base.solver).values
        return base.with_part(LastOptimum(np.array([*values.values()])))

    return rv.Method(fit, parts={"last-optimum": LastOptimum})


@pytest.fixture(autouse=True)
def toys(monkeypatch):
    monkeypatch.setattr(registry, "_registered", {})
    rv.SOLVERS.register("enumeration", toy_solver())
    rv.METHODS.register("yesterday", toy_method())


def day(number):
    """The optimum takes the last two items, and earns 16 + number."""
    profits = [10, 9, 7 + number]
    terms = {"upper": 1, "integer": True, "maximize": True, "name": f"day_{number}"}
    return rv.Problem.from_arrays(profits, [[5, 4, 3]], row_upper=7, **terms)


@pytest.mark.slow
def test_a_toy_method_and_a_toy_solver_work_everywhere(tmp_path):
    path = tmp_path / "toy.policy"
    days = [day(number) for number in range(5)]
    rv.train(days, "yesterday", BUDGET, solver="enumeration", workers=1, out=path, progress=False)
    policy = rv.Policy.load(path)
    assert [(trial.part, trial.models) for trial in policy.history.trials] == [("yesterday", 1)]

    for solver in (None, "scip", "highs"):
        result = rv.solve(day(9), solver, policy)
        assert (result.status, result.objective) == ("optimal", 25)
        assert (result.solver, result.unused) == (solver or "enumeration", ())
        assert result.trace[0][1:] == (25, None) and "last_optimum" in result.stages

    for workers in (None, 1):
        report = rv.compare(days, [policy], workers=workers, progress=False)
        summaries = [(s.solver, s.policy, s.proven) for s in report.summaries]
        assert summaries == [("enumeration", "default", 5), ("enumeration", "toy", 5)]
        assert not report.disagreements


def test_a_solver_has_its_own_allow_list():
    tie = rv.Problem.from_arrays([1, 1], [[1, 1]], 1, upper=1, integer=True)
    down = rv.Policy(solver="enumeration", settings={"order": "down"})
    assert rv.solve(tie, "enumeration").values == {"x0": 0, "x1": 1}
    assert rv.solve(tie, policy=down).values == {"x0": 1, "x1": 0}
    with pytest.raises(rv.InputError, match="may not set 'gap' on enumeration"):
        rv.Policy(solver="enumeration", settings={"gap": 1})
    assert rv.solve(day(0), "enumeration", "pseudocost").unused == ("brancher",)


def answering(outcome):
    class Fixed(rv.Backend):
        name = "fixed"

        def solve(self, job):
            return outcome

    rv.SOLVERS.register("fixed", Fixed())
    return "fixed"


@pytest.mark.parametrize("offset", [100.0, -100.0])
def test_a_solver_need_not_know_of_the_objectives_constant(offset):
    problem = replace(day(0), offset=offset)
    poor = rv.solve(problem, answering(rv.Outcome(rv.End.OTHER_LIMIT, [1, 0, 0], -16)))
    assert (poor.status, poor.objective, poor.bound) == ("feasible", 10 + offset, 16 + offset)
    best = rv.solve(problem, "enumeration")
    assert (best.status, best.objective, best.bound) == ("optimal", 16 + offset, 16 + offset)


def test_a_solver_may_have_no_bound():
    result = rv.solve(day(0), answering(rv.Outcome(rv.End.OTHER_LIMIT, [0, 1, 1], None)))
    assert (result.status, result.objective) == ("feasible", 16)


class Knobs(pydantic.BaseModel):
    depth: int = 3


@pytest.mark.slow
def test_auto_gives_a_method_its_default_options_and_outlives_its_failure(monkeypatch):
    def fit(context, base, deadline):
        raise ValueError(f"depth {context.options.depth}")

    for name in [*method._BUILT_IN]:
        monkeypatch.setitem(method._BUILT_IN, name, rv.Method(fit))
    rv.METHODS.register("broken", rv.Method(fit, options=Knobs, share=0.5))
    rv.METHODS.register("forgetful", rv.Method(lambda *_: None, share=0.5))
    take_turns(monkeypatch)
    policy = rv.train([day(0), day(1)], solver="scip", workers=1, progress=False)
    broken, forgetful, _ = policy.history.trials
    assert (broken.kept, broken.note) == (False, "it failed: ValueError('depth 3')")
    assert "must return a Policy, not NoneType" in forgetful.note


@dataclass
class Weights(rv.Part):
    role = "weights"
    weights: float


def test_a_field_is_read_as_it_was_stored_whatever_its_annotation(tmp_path):
    rv.PARTS.register("weights", Weights)
    rv.Policy(parts=[Weights([0.5, 2.0])]).save(tmp_path / "own.policy")
    assert [*rv.Policy.load(tmp_path / "own.policy").parts[0].weights] == [0.5, 2.0]


def part(**declared):
    return type("Odd", (rv.Part,), {"role": "odd"} | declared)()


def misnamed():
    rv.SOLVERS.register("mine", toy_solver())
    return "mine"


class Hostile(rv.Part):
    role = "hostile"

    def apply(self, state):
        assert not state.offer([1, 1, 1])
        state.explore([1, 0, 0], [1, 0, 0])
        state.suggest({"limits/gap": 1.0})


def test_a_part_cannot_change_the_answer():
    with pytest.warns(UserWarning, match="hostile failed.*may not set 'limits/gap'"):
        result = rv.solve(day(0), policy=rv.Policy(parts=[Hostile()]))
    assert (result.trace[0].objective, result.objective, result.unused) == (10, 16, ("hostile",))


def test_a_part_runs_only_on_a_solver_with_what_it_needs():
    class Needy(rv.Part):
        role = "needy"
        needs = rv.Capability.BRANCHING

        def apply(self, state):
            pass

    policy = rv.Policy(parts=[Needy()])
    assert [rv.solve(day(0), s, policy).unused for s in ("scip", "highs")] == [(), ("needy",)]


class Favourite:
    def __init__(self, places):
        self.places = places

    def score(self, node):
        return np.isin(node.columns, [*self.places]) * 1.0

    def to_arrays(self):
        return {"places": sorted(self.places)}

    @classmethod
    def from_arrays(cls, arrays):
        return cls(set(arrays["places"].tolist()))


def test_a_users_own_part_is_stored_if_it_says_how(tmp_path):
    path, policy = tmp_path / "own.policy", rv.Policy(brancher=Favourite({2, 5}))
    with pytest.raises(rv.InputError, match=r"registered in rv\.PARTS"):
        policy.save(path)
    rv.PARTS.register("favourite", Favourite)
    policy.save(path)
    assert rv.Policy.load(path).brancher.places == {2, 5}
    registry._registered.clear()
    with pytest.raises(rv.InputError, match="'favourite', which is not registered"):
        rv.Policy.load(path)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: rv.SOLVERS.register("scip", toy_solver()), "built-in solver"),
        (lambda: rv.Policy(parts=[Hostile(), Hostile()]), "'hostile' is taken"),
        (lambda: rv.Policy(parts=[Favourite({1})]), r"must be an rv\.Part"),
        (lambda: rv.train([], "tomorrow"), "choose from auto, reuse, ladder.*yesterday"),
        (lambda: rv.SOLVERS.register("mine", rv.Backend), "must be an instance of Backend"),
        (lambda: rv.METHODS.register("mine", print), "must be an instance of Method"),
        (lambda: rv.PARTS.register("mine", Hostile()), "must be a class"),
        (lambda: rv.solve(day(0), misnamed()), "must have that as its `name`"),
        (lambda: rv.solve(day(0), answering(None)), r"must return an rv\.Outcome"),
        (lambda: rv.solve(day(0), answering(rv.Outcome(rv.End.SOLVED, [1]))), "point of shape"),
        (lambda: rv.Outcome("solved"), r"must be an rv\.End"),
        (lambda: rv.Policy(parts=[part(role="solver")]), "'solver' is taken"),
        (lambda: rv.Policy(parts=[part(stage="start")]), r"must be an rv\.Stage"),
        (lambda: rv.Method(print, options=Knobs).checked("mine", {"dept": 1}), "dept"),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(rv.InputError, match=message):
        mistake()


@pytest.mark.slow
def test_an_installed_package_adds_a_solver_to_the_commands(tmp_path):
    (tmp_path / "alias.py").write_text(
        "import resolvent as rv\n"
        "class Alias(rv.Backend):\n"
        "    name, solve = 'alias', rv.SOLVERS['highs'].solve\n"
        "ALIAS = Alias()\n"
    )
    (about := tmp_path / "alias-1.dist-info").mkdir()
    (about / "METADATA").write_text("Metadata-Version: 2.1\nName: alias\nVersion: 1\n")
    (about / "entry_points.txt").write_text("[resolvent.solvers]\nalias = alias:ALIAS\n")
    rv.write_problem(day(0), tmp_path / "day.mps")
    command = [sys.executable, "-c", "from resolvent.cli import main; main()", "solve", "day.mps"]
    path = os.pathsep.join([str(tmp_path), *sys.path])
    terms = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": path}, "timeout": PATIENCE}
    assert b"on alias" in subprocess.check_output([*command, "--solver", "alias"], **terms)
