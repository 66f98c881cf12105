"""A compiled model gives the numbers that its Pyomo model has now."""

import pickle
import random

import numpy as np
import pyomo.environ as pyo
import pytest

import resolvent as rv
from resolvent.io.pyomo import compiled as compiled_module


@pytest.fixture
def m():
    m = pyo.ConcreteModel()
    m.p = pyo.Param(initialize=1, mutable=True)
    m.q = pyo.Param(initialize=2, mutable=True)
    m.x = pyo.Var(bounds=(0, 9))
    m.y = pyo.Var(domain=pyo.NonNegativeIntegers)
    m.held = pyo.Var()
    m.held.fix(3)
    m.rate = pyo.Expression(expr=2 * m.p)
    m.rows = pyo.ConstraintList()
    m.rows.add(m.x + m.y >= m.q)
    m.cost = pyo.Objective(expr=m.rate * m.x + m.y + m.held)
    return m


def assert_agrees_with_pyomo(compiled):
    """At random points, the objective and each row's distance to its bounds are Pyomo's."""
    problem = compiled.problem()
    rng = np.random.default_rng(0)
    for _ in range(3):
        for variable in compiled.variables:
            if not variable.fixed:
                variable.set_value(rng.uniform(1, 2), skip_validation=True)
        point = np.array([variable.value for variable in compiled.variables], float)
        activity = problem.matrix @ point
        assert problem.objective(point) == pytest.approx(pyo.value(compiled.objective))
        rows = compiled.constraints
        assert activity - problem.row_lower == pytest.approx([row.lslack() for row in rows])
        assert problem.row_upper - activity == pytest.approx([row.uslack() for row in rows])


@pytest.mark.parametrize(
    "body",
    [
        lambda m: pyo.Expr_if(m.p >= 1, 10 * m.x, m.y + 4),
        lambda m: pyo.Expr_if(m.p >= 1, 10, m.q) * m.x,
        lambda m: pyo.Expr_if(m.p >= 1, 5, m.x) + m.q * m.y,
        lambda m: pyo.Expr_if(m.rate, m.x, m.y),
        lambda m: pyo.Expr_if(m.rate >= m.held - 2, m.x, 1) / m.q,
        lambda m: m.x**m.p + m.q**m.p * m.y,
        lambda m: (m.x + m.y) ** (m.rate / 2),
        lambda m: (m.x + m.p) / (m.q + m.rate) - m.y / m.held,
        lambda m: abs(m.p - m.q) * m.x + pyo.exp(m.rate) * m.y + pyo.sqrt(m.held),
        lambda m: -(m.rate * (m.x - m.held * m.y)) + m.x - m.x,
        lambda m: pyo.Expr_if(m.p >= 1, m.x, 1) * pyo.Expr_if(m.p >= 1, m.q, m.y),
    ],
)
def test_parameters_are_followed_wherever_they_stand(m, body):
    m.rows.add((m.p - 5, body(m), m.q * m.held))
    m.cost.expr = body(m)
    compiled = rv.CompiledModel(m)
    for p, q, held in (1, 2, 3), (0, 7, 4), (1, -3, 5):
        m.p = p
        m.q = q
        m.held.fix(held)
        assert_agrees_with_pyomo(compiled)


def random_constant(m, rng, depth):
    if depth == 0:
        return rng.choice([m.p, m.q, m.held, m.rate, 0, 1, -2.5])
    a = random_constant(m, rng, depth - 1)
    b = random_constant(m, rng, depth - 1)
    return rng.choice([a + b, a * b, a / (1 + b**2), abs(a), pyo.Expr_if(m.p >= m.q, a, b)])


def random_linear(m, rng, depth):
    if depth == 0:
        return rng.choice([m.x, m.y])
    a = random_linear(m, rng, depth - 1)
    b = random_linear(m, rng, depth - 1)
    c = random_constant(m, rng, rng.randrange(3))
    m.parts[len(m.parts)] = a + c
    named = m.parts[len(m.parts) - 1]
    choice = pyo.Expr_if(m.rate >= m.q, a, b)
    return rng.choice([a + b, a - b, -a, c * a, a * c + b, a / (1 + c**2), named, choice])


@pytest.mark.parametrize("seed", range(20))
def test_random_expressions_agree_with_pyomo(m, seed):
    rng = random.Random(seed)
    m.parts = pyo.Expression(pyo.Any)
    for _ in range(5):
        m.rows.add(random_linear(m, rng, 4) <= m.y)
    compiled = rv.CompiledModel(m)
    for _ in range(4):
        m.p = rng.randint(-2, 2)
        m.q = rng.randint(-2, 2)
        m.held.fix(rng.randint(0, 2))
        assert_agrees_with_pyomo(compiled)


@pytest.mark.parametrize("body", [lambda m: m.x ** (m.p + 1), lambda m: m.p * m.x * m.y + m.x])
def test_a_model_is_refused_only_on_the_days_that_it_is_nonlinear(m, body):
    m.bent = pyo.Constraint(expr=body(m) <= 5)
    compiled = rv.CompiledModel(m)
    for _ in range(2):
        m.p = 1
        with pytest.raises(rv.InputError, match="bent is nonlinear"):
            compiled.problem()
        m.p = 0
        assert compiled.problem().matrix.toarray()[1].tolist() == [1, 0, 0]


@pytest.mark.parametrize(
    "body", [lambda m: m.x / m.p, lambda m: pyo.log(m.p) * m.x, lambda m: m.x ** (m.p + 1) / m.p]
)
def test_a_number_that_cannot_be_evaluated_names_its_row(m, body):
    m.odd = pyo.Constraint(expr=body(m) <= 5)
    compiled = rv.CompiledModel(m)
    m.p = 0
    with pytest.raises(rv.InputError, match="odd: cannot evaluate"):
        compiled.problem()


def test_bounds_follow_parameters_and_fixed_values(m):
    m.y.bounds = (m.p - 3, 2**m.q)
    compiled = rv.CompiledModel(m)
    assert (compiled.problem().lower[1], compiled.problem().upper[1]) == (0, 4)
    m.p = 5
    m.q = 3
    m.held.value = 6
    problem = compiled.problem()
    assert (problem.lower.tolist(), problem.upper.tolist()) == ([0, 2, 6], [9, 8, 6])


@pytest.mark.parametrize(
    "change",
    [
        lambda m: m.x.fix(2),
        lambda m: m.held.unfix(),
        lambda m: m.x.setub(4),
        lambda m: m.x.setlb(m.p),
        lambda m: setattr(m.y, "domain", pyo.Binary),
        lambda m: m.rate.set_value(7),
        lambda m: m.rows[1].set_value(m.x >= 1),
        lambda m: m.rows[1].deactivate(),
        lambda m: m.rows.add(m.x <= 3),
        lambda m: m.del_component(m.rows),
        lambda m: m.add_component("more", pyo.Constraint(expr=m.y <= 3)),
        lambda m: m.cost.set_value(m.cost.expr + m.x),
        lambda m: m.cost.set_sense(pyo.maximize),
        lambda m: m.cost.deactivate(),
    ],
)
def test_any_other_change_is_followed_too(m, change):
    compiled = rv.CompiledModel(m)
    before = compiled.problem().fingerprint
    change(m)
    assert before != compiled.problem().fingerprint == rv.as_problem(m).fingerprint


def test_new_values_do_not_cause_a_new_walk(m, monkeypatch):
    compiled = rv.CompiledModel(m)
    monkeypatch.delattr(compiled_module, "LinearRows")
    m.p = 4
    m.held.fix(5)
    m.x.value = 1
    assert (compiled.problem().cost[0], compiled.problem().offset) == (8, 5)


def test_a_change_that_is_refused_leaves_no_old_numbers_behind(m):
    compiled = rv.CompiledModel(m)
    m.other = pyo.Objective(expr=m.x)
    for _ in range(2):
        with pytest.raises(rv.InputError, match="several objectives"):
            compiled.problem()
    m.cost.deactivate()
    assert compiled.problem().cost.tolist() == [1, 0, 0]


def test_a_long_chain_of_named_expressions_is_walked(m):
    m.stock = pyo.Expression(range(3000), rule=lambda m, t: m.x + (m.stock[t - 1] if t else 0))
    m.cost.expr = m.stock[2999]
    assert rv.as_problem(m).cost[0] == 3000


def test_a_pickled_copy_follows_its_own_model(m):
    m.cost.expr = pyo.Expr_if(m.p >= 1, m.x, m.y)
    copy = pickle.loads(pickle.dumps(rv.CompiledModel(m)))
    copy.model.p = 0
    assert copy.problem().cost.tolist() == [0, 1, 0]


def test_templates_are_written_out(m, monkeypatch):
    monkeypatch.setattr("pyomo.core.base.constraint.TEMPLATIZE_CONSTRAINTS", True)
    monkeypatch.setattr("pyomo.core.base.objective.TEMPLATIZE_OBJECTIVES", True)
    m.days = pyo.Set(initialize=[1, 2])
    m.z = pyo.Var(m.days)
    m.daily = pyo.Constraint(m.days, rule=lambda m, day: m.z[day] >= m.q * day)
    m.cost.deactivate()
    m.total = pyo.Objective(rule=lambda m: sum(m.z[day] for day in m.days))
    assert rv.solve(m).objective == 6
