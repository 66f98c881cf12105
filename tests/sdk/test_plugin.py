import pyomo.environ as pyo
import pytest
from pyomo.contrib.solver.common.factory import SolverFactory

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
