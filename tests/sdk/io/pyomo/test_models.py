import math

import pyomo.environ as pyo
import pytest

import resolvent as rv


def small_model():
    """Maximise 3x + 2y + 5 with 1 <= x + y <= 4 and a whole x up to 2.5: x = y = 2, worth 15."""
    m = pyo.ConcreteModel()
    m.price = pyo.Param(initialize=3, mutable=True)
    m.x = pyo.Var(domain=pyo.Integers, bounds=(0, 2.5))
    m.y = pyo.Var()
    m.limit = pyo.Constraint(expr=(1, m.x + m.y, 4))
    m.profit = pyo.Objective(expr=m.price * m.x + 2 * m.y + 5, sense=pyo.maximize)
    return m


def test_the_model_receives_its_values_and_nothing_else(solver):
    m = small_model()
    components = list(m.component_objects())
    result = rv.solve(m, solver)
    assert (result.objective, m.x.value, m.y.value) == (15, 2, 2)
    assert result.values == {"x": 2, "y": 2}
    assert list(m.component_objects()) == components
    assert (m.x.bounds, m.x.fixed, m.x.stale) == ((0, 2.5), False, False)


def test_changes_between_solves_come_through(solver):
    m = small_model()
    m.price = 1
    assert rv.solve(m, solver).objective == 13
    m.x.fix(1)
    assert rv.solve(m, solver).values == {"x": 1, "y": 3}
    m.x.unfix()
    m.profit.sense = pyo.minimize
    assert rv.solve(m, solver).objective == 5
    m.limit.deactivate()
    assert rv.solve(m, solver).status == "unbounded"


def test_fixed_and_unused_variables_keep_their_columns():
    m = small_model()
    m.spare = pyo.Var(["a b", 1], bounds=(1, 2))
    before = rv.as_problem(m)
    m.x.fix(1)
    assert rv.as_problem(m).names == before.names == ("x", "y", *(v.name for v in m.spare.values()))


def test_a_product_with_a_fixed_variable_is_linear(solver):
    m = small_model()
    m.product = pyo.Constraint(expr=m.x * m.y <= 3)
    m.x.fix(2)
    assert rv.solve(m, solver).objective == pytest.approx(14)


def test_a_constant_row_holds_or_makes_the_model_infeasible(solver):
    m = small_model()
    m.check = pyo.Constraint(expr=m.price <= 3)
    assert rv.solve(m, solver).objective == 15
    m.price = 4
    assert rv.solve(m, solver).status == "infeasible"
    assert m.x.value == 2 and m.x.stale


def test_a_very_wide_range_keeps_its_lower_side(solver):
    m = pyo.ConcreteModel()
    m.x = pyo.Var()
    m.wide = pyo.Constraint(expr=(1, m.x, 1e18))
    m.least = pyo.Objective(expr=m.x)
    assert rv.solve(m, solver).objective == 1


def test_blocks_references_and_a_missing_objective(solver):
    m = pyo.ConcreteModel()
    m.plant = pyo.Block([1, 2])
    for k in (1, 2):
        m.plant[k].x = pyo.Var()
        m.plant[k].need = pyo.Constraint(expr=m.plant[k].x == k)
    m.all = pyo.Reference(m.plant[:].x)
    result = rv.solve(m, solver)
    assert (result.objective, result.values) == (0, {"plant[1].x": 1, "plant[2].x": 2})


def test_duals_go_to_a_suffix_that_asks_for_them(solver):
    m = small_model()
    m.x.domain = pyo.Reals
    m.dual = pyo.Suffix(direction=pyo.Suffix.IMPORT)
    rv.solve(m, solver)
    assert m.dual[m.limit] == pytest.approx(2)


def importing():
    return pyo.Suffix(direction=pyo.Suffix.IMPORT)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_reduced_cost_is_the_slope_in_the_bound(solver, sign):
    m = pyo.ConcreteModel()
    m.x = pyo.Var("abc", bounds=(0, 1))
    m.spare = pyo.Var()
    m.need = pyo.Constraint(expr=sum(m.x.values()) >= 1.5)
    cost = m.x["a"] + 2 * m.x["b"] + 5 * m.x["c"]
    m.cost = pyo.Objective(expr=sign * cost, sense=pyo.minimize if sign > 0 else pyo.maximize)
    m.rc = importing()
    rv.solve(m, solver)
    assert [m.rc[x] for x in m.x.values()] == pytest.approx([-sign, 0, 3 * sign])
    assert m.spare not in m.rc
    m.need.deactivate()
    rv.solve(m, solver)
    assert [m.rc[x] for x in m.x.values()] == [sign, 2 * sign, 5 * sign]


@pytest.mark.parametrize("hold", [lambda x: x.fix(1), lambda x: setattr(x, "bounds", (1, 1))])
def test_with_every_integer_fixed_there_are_duals(solver, hold):
    m = small_model()
    m.spare = pyo.Var(domain=pyo.Binary)
    m.dual = importing()
    hold(m.x)
    assert rv.solve(m, solver).duals == {"limit": pytest.approx(2)}
    assert m.dual[m.limit] == pytest.approx(2)
    m.limit.set_value(m.x + m.y <= 4 + m.spare)
    assert rv.as_problem(m).integer.tolist() == [True, False, True]
    assert not rv.solve(m, solver).duals
    assert len(m.dual) == 0


def test_bounds_that_hold_an_integer_at_a_fraction_are_infeasible(solver):
    m = small_model()
    m.x.bounds = (1.5, 1.5)
    assert rv.solve(m, solver).status == "infeasible"


def test_a_suffix_on_a_block_gets_the_members_of_that_block(solver):
    m = pyo.ConcreteModel()
    m.plant = pyo.Block([1, 2, 3])
    for k, plant in m.plant.items():
        plant.x = pyo.Var()
        plant.need = pyo.Constraint(expr=plant.x >= 1)
        plant.dual = importing()
        plant.rc = importing()
        plant.dual[plant.need] = 10 * k
    m.plant[3].deactivate()
    m.cost = pyo.Objective(expr=m.plant[1].x + 2 * m.plant[2].x)
    m.dual = importing()
    rv.solve(m, solver)
    assert [list(plant.dual.values()) for plant in m.plant.values()] == [[1], [2], [30]]
    assert [len(plant.rc) for plant in m.plant.values()] == [1, 1, 0]
    assert list(m.dual.values()) == [1, 2]


def test_unused_variables_keep_their_values_and_turn_stale(solver):
    m = small_model()
    m.note = pyo.Var(initialize=42)
    m.blank = pyo.Var()
    m.yesterday = pyo.Block()
    m.yesterday.level = pyo.Var(initialize=17)
    m.yesterday.row = pyo.Constraint(expr=m.yesterday.level >= m.x)
    m.yesterday.deactivate()
    result = rv.solve(m, solver, start={"x": 1, "note": 42, "yesterday.level": 17})
    unused = m.note, m.blank, m.yesterday.level
    assert [(v.value, v.stale) for v in unused] == [(42, True), (None, True), (17, True)]
    assert (result.objective, result.unused, m.x.stale) == (15, (), False)
    assert rv.CompiledModel(m).without_unused(result).values == {"x": 2, "y": 2}


def fixed_without_a_value(m):
    m.extra = pyo.Var()
    m.extra.fix()


def bounded_by_an_empty_parameter(m):
    m.unknown = pyo.Param(mutable=True)
    m.extra = pyo.Var(bounds=(0, m.unknown))


def declared(**keywords):
    return lambda m: m.add_component("extra", pyo.Var(**keywords))


@pytest.mark.parametrize(
    ("declare", "message"),
    [
        (declared(bounds=(5, 3)), None),
        (declared(bounds=(0.2, 0.8), domain=pyo.Integers), None),
        (declared(bounds=(0, math.nan)), "extra has the bounds"),
        (declared(bounds=(math.inf, None)), "extra has the bounds"),
        (declared(domain=[1, 5, 6]), "domain of extra"),
        (declared(domain=pyo.RangeSet(1, 9, 2)), "domain of extra"),
        (fixed_without_a_value, "extra is fixed but has no value"),
        (bounded_by_an_empty_parameter, "extra: cannot evaluate unknown"),
    ],
)
def test_a_bad_variable_matters_only_once_it_is_used(solver, declare, message):
    m = small_model()
    declare(m)
    assert rv.solve(m, solver).objective == 15
    m.use = pyo.Constraint(expr=m.extra <= 100)
    if message is None:
        assert rv.solve(m, solver).status == "infeasible"
    else:
        with pytest.raises(rv.InputError, match=message):
            rv.solve(m, solver)


def test_a_variable_whose_coefficient_is_zero_is_still_used(solver):
    m = small_model()
    m.z = pyo.Var(bounds=(1, 1))
    m.profit.expr += 0 * m.z
    assert rv.solve(m, solver).objective == pyo.value(m.profit) == 15
    assert m.z.value == 1


def test_a_variable_of_a_deactivated_block_is_real_if_an_active_row_uses_it(solver):
    m = small_model()
    m.old = pyo.Block()
    m.old.room = pyo.Var(domain=pyo.Integers, bounds=(0, 1.5))
    m.old.deactivate()
    m.limit.set_value(m.x + m.y <= 4 + m.old.room)
    assert (rv.solve(m, solver).objective, m.old.room.value) == (17, 1)


def test_variables_from_outside_a_block_keep_their_columns():
    m = small_model()
    m.part = pyo.Block()
    m.part.row = pyo.Constraint(expr=m.x + m.y <= 1)
    m.x.fix(1)
    assert rv.as_problem(m.part).names == ("x", "y")


def test_a_deactivated_block_is_not_solved_as_an_empty_one():
    m = small_model()
    m.deactivate()
    with pytest.raises(rv.InputError, match="is deactivated"):
        rv.solve(m)


@pytest.mark.parametrize(
    ("component", "message"),
    [
        (lambda m: pyo.Constraint(expr=m.x * m.y <= 1), "extra is nonlinear"),
        (lambda m: pyo.Constraint(expr=pyo.sin(m.y) <= 1), "extra is nonlinear"),
        (lambda m: pyo.Constraint(expr=math.nan * m.y <= 1), "extra has the coefficient nan on y"),
        (lambda m: pyo.Constraint(expr=m.y + math.nan <= 1), "extra has the constant nan"),
        (lambda m: pyo.Constraint(expr=m.y <= math.nan), "extra"),
        (lambda m: pyo.Objective(expr=m.x), r"several objectives are active \(profit, extra\)"),
        (lambda m: pyo.SOSConstraint(rule=lambda m: [m.x, m.y], sos=1), "extra is a SOSConstraint"),
    ],
)
def test_what_is_not_a_milp_is_named(component, message):
    m = small_model()
    m.extra = component(m)
    with pytest.raises(rv.InputError, match=message):
        rv.solve(m)
