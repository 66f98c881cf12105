import io

import numpy as np
import pyomo.environ as pyo
import pytest
from pyomo.common.timing import HierarchicalTimer
from pyomo.contrib.solver.common import util
from pyomo.contrib.solver.common.factory import SolverFactory
from pyomo.contrib.solver.common.results import SolutionStatus

import resolvent as rv
import resolvent.plugin


@pytest.fixture
def model():
    m = pyo.ConcreteModel()
    m.x = pyo.Var(domain=pyo.NonNegativeIntegers)
    m.limit = pyo.Constraint(expr=2 * m.x <= 7)
    m.profit = pyo.Objective(expr=m.x + 1, sense=pyo.maximize)
    return m


def test_the_usual_factory_solves_with_a_policy_file(model, solver, tmp_path):
    rv.Policy(solver=solver).save(tmp_path / "a.policy")
    plugin = pyo.SolverFactory("resolvent", policy=tmp_path / "a.policy")
    results = plugin.solve(model)
    pyo.assert_optimal_termination(results)
    assert (model.x.value, results.problem.upper_bound, plugin.result.solver) == (3, 4, solver)


def test_the_usual_factory_takes_a_solver(model, solver):
    plugin = pyo.SolverFactory("resolvent", solver=solver)
    plugin.solve(model)
    assert (model.x.value, plugin.result.solver) == (3, solver)


def test_the_new_factory_takes_its_own_keywords(model):
    results = SolverFactory("resolvent").solve(
        model, policy="no-learning", rel_gap=0, load_solutions=False
    )
    assert (results.incumbent_objective, model.x.value) == (4, None)
    results.solution_loader.load_vars()
    assert model.x.value == 3


def test_solutions_can_be_loaded_later(model):
    results = pyo.SolverFactory("resolvent").solve(model, load_solutions=False)
    assert model.x.value is None
    model.solutions.load_from(results)
    assert model.x.value == 3


def test_infeasible_is_a_result(model):
    model.x.setlb(4)
    results = pyo.SolverFactory("resolvent").solve(model)
    assert results.solver.termination_condition == pyo.TerminationCondition.infeasible


def test_duals_reach_the_suffix(model):
    model.x.domain = pyo.NonNegativeReals
    model.dual = pyo.Suffix(direction=pyo.Suffix.IMPORT)
    pyo.SolverFactory("resolvent").solve(model)
    assert model.dual[model.limit] == pytest.approx(0.5)


def test_limits_and_options_last_for_one_call(model):
    plugin = pyo.SolverFactory("resolvent")
    limited = plugin.solve(model, timelimit=0)
    assert limited.solver.termination_condition == pyo.TerminationCondition.maxTimeLimit
    with pytest.raises(rv.InputError, match="no/such"):
        plugin.solve(model, options={"no/such": 1})
    pyo.assert_optimal_termination(plugin.solve(model))
    plugin.options["nor/this"] = 1
    for _ in range(2):
        with pytest.raises(rv.InputError, match="nor/this"):
            plugin.solve(model)


def test_a_warm_start_is_taken_from_the_model(model):
    model.x.value = 1
    plugin = pyo.SolverFactory("resolvent")
    plugin.solve(model, warmstart=True)
    assert (plugin.result.trace[0].objective, model.x.value) == (2, 3)


def test_unused_variables_are_no_part_of_the_start_or_the_result(model):
    model.note = pyo.Var(initialize=float("nan"))
    model.level = pyo.Var(initialize=42)
    plugin = pyo.SolverFactory("resolvent")
    plugin.solve(model, warmstart=True)
    assert (plugin.result.values, model.level.value) == ({"x": 3}, 42)


def test_a_calls_options_add_to_the_lasting_ones(model):
    plugin = pyo.SolverFactory("resolvent", options={"nor/this": 1})
    with pytest.raises(rv.InputError, match="nor/this"):
        plugin.solve(model, options={"limits/nodes": 5})


def test_keywords_about_files_are_taken_and_write_nothing(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plugin = pyo.SolverFactory("resolvent", solver_io="python")
    keywords = {"keepfiles": True, "symbolic_solver_labels": True, "solnfile": "a.sol"}
    pyo.assert_optimal_termination(plugin.solve(model, solver_io="lp", timelimit=None, **keywords))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("factory", [pyo.SolverFactory, SolverFactory])
def test_the_log_and_the_timing_go_where_they_are_asked_to(model, factory, tmp_path, capsys):
    stream = io.StringIO()
    timer = HierarchicalTimer()
    keywords = {"logfile": str(tmp_path / "a.log"), "timer": timer, "report_timing": True}
    factory("resolvent").solve(model, tee=stream, **keywords)
    assert "optimal (proven)" in stream.getvalue() == (tmp_path / "a.log").read_text()
    assert timer.get_timers() == ["compile", "solve"]
    assert capsys.readouterr().out == f"{timer}\n"


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"timelimt": 1}, "unknown keyword 'timelimt'"),
        ({"suffixes": ["slack"]}, "suffix 'slack'"),
        ({"timelimit": 1, "time_limit": 2}, "not both"),
    ],
)
def test_a_keyword_that_cannot_be_honoured_is_named(model, keywords, message):
    with pytest.raises(rv.InputError, match=message):
        pyo.SolverFactory("resolvent").solve(model, **keywords)


def test_an_absolute_gap_ends_a_solve_that_could_not_be_proven(solver):
    """A market split of this size takes hours to prove, but its bound of 0 is known at once."""
    weights = np.random.default_rng(0).integers(100, size=(6, 50)).tolist()
    m = pyo.ConcreteModel()
    m.x = pyo.Var(range(50), domain=pyo.Binary)
    m.short = pyo.Var(range(6), bounds=(0, None))
    m.rows = pyo.ConstraintList()
    for i, row in enumerate(weights):
        m.rows.add(sum(w * m.x[j] for j, w in enumerate(row)) + m.short[i] == sum(row) // 2)
    m.cost = pyo.Objective(expr=sum(m.short.values()))
    plugin = SolverFactory("resolvent", solver=solver)
    results = plugin.solve(m, abs_gap=500)
    assert results.solution_status is SolutionStatus.optimal
    assert 0 < results.incumbent_objective - results.objective_bound <= 500
    assert (plugin.result.status, plugin.result.stop_reason) == ("feasible", "stopped")


def test_a_milp_has_no_duals_and_can_still_be_loaded_later(model):
    model.dual = pyo.Suffix(direction=pyo.Suffix.IMPORT)
    model.rc = pyo.Param(initialize=1)
    results = pyo.SolverFactory("resolvent").solve(model, load_solutions=False)
    model.solutions.load_from(results)
    assert (model.x.value, len(model.dual)) == (3, 0)
    with pytest.raises(util.NoReducedCostsError):
        SolverFactory("resolvent").solve(model).solution_loader.get_reduced_costs()


def test_a_model_without_an_objective_can_be_loaded_later(model):
    model.profit.deactivate()
    model.x.setlb(3)
    model.solutions.load_from(pyo.SolverFactory("resolvent").solve(model, load_solutions=False))
    assert model.x.value == 3


def test_the_suffixes_keyword_puts_duals_into_the_results(model):
    model.x.domain = pyo.Reals
    results = pyo.SolverFactory("resolvent").solve(model, suffixes=["dual"], load_solutions=False)
    assert list(results.solution(0).constraint.values()) == [{"Dual": 0.5}]


def test_a_loader_keeps_the_numbers_of_its_own_solve(model):
    model.price = pyo.Param(initialize=2, mutable=True)
    model.x.domain = pyo.Reals
    model.x.setub(1)
    model.profit.expr = model.price * model.x
    loader = SolverFactory("resolvent").solve(model, load_solutions=False).solution_loader
    model.price = 5
    model.x.fix(0)
    loader.load_solution()
    assert (loader.get_reduced_costs()[model.x], model.x.value) == (2, 0)
