"""The unit-commitment model of Power Grid Lib in Pyomo, solved for perturbed demands.

    python examples/unit_commitment.py [FOLDER]

FOLDER holds days in that library's JSON format; without it, a tiny invented day stands in. The
formulation is that of Morales-España, Latorre and Ramos (2013), with the piecewise costs of
Sridhar, Linderoth and Luedtke (2013).
"""

import json
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pyomo.environ as pyo

import resolvent as rv


def build(day):
    m = pyo.ConcreteModel()
    m.hours = pyo.RangeSet(0, day["time_periods"] - 1)
    m.load_factor = pyo.Param(m.hours, initialize=1.0, mutable=True)
    thermal = day["thermal_generators"]
    renewable = day["renewable_generators"]
    m.unit = pyo.Block(sorted(thermal))
    for name, unit in m.unit.items():
        data = SimpleNamespace(**thermal[name])
        add_commitment(unit, data, m.hours)
        add_dispatch(unit, data, m.hours)

    def available(m, name, t):
        return tuple(renewable[name][f"power_output_{end}"][t] for end in ("minimum", "maximum"))

    m.renewable = pyo.Var(sorted(renewable), m.hours, bounds=available)
    m.demand = pyo.Constraint(m.hours)
    m.reserve = pyo.Constraint(m.hours)
    units = m.unit.values
    for t in m.hours:
        supply = sum(u.power[t] for u in units()) + sum(m.renewable[w, t] for w in renewable)
        m.demand[t] = supply == m.load_factor[t] * day["demand"][t]
        m.reserve[t] = sum(u.reserve[t] for u in units()) >= m.load_factor[t] * day["reserves"][t]
    m.cost = pyo.Objective(expr=sum(u.start_cost + u.running_cost for u in units()))
    return m


def add_commitment(u, g, hours):
    """When the unit runs, and what its starts cost: more the longer it has been off."""
    kinds = range(len(g.startup))
    u.on, u.start, u.stop = (pyo.Var(hours, domain=pyo.Binary) for _ in range(3))
    u.start_kind = pyo.Var(kinds, hours, domain=pyo.Binary)
    u.switching = pyo.ConstraintList()
    up = min(g.time_up_minimum, len(hours))
    down = min(g.time_down_minimum, len(hours))
    for t in hours:
        if g.must_run or (g.unit_on_t0 and t < g.time_up_minimum - g.time_up_t0):
            u.on[t].setlb(1)
        if not g.unit_on_t0 and t < g.time_down_minimum - g.time_down_t0:
            u.on[t].setub(0)
        u.switching.add(u.on[t] - (u.on[t - 1] if t else g.unit_on_t0) == u.start[t] - u.stop[t])
        if t >= up - 1:
            u.switching.add(sum(u.start[t - i] for i in range(up)) <= u.on[t])
        if t >= down - 1:
            u.switching.add(sum(u.stop[t - i] for i in range(down)) <= 1 - u.on[t])
        u.switching.add(u.start[t] == sum(u.start_kind[s, t] for s in kinds))
    for s in kinds[:-1]:  # the coldest start is always allowed
        lags = range(g.startup[s]["lag"], g.startup[s + 1]["lag"])
        for t in hours:
            if t >= lags.stop - 1:
                u.switching.add(u.start_kind[s, t] <= sum(u.stop[t - i] for i in lags))
            elif t + g.time_down_t0 >= lags.stop:
                u.start_kind[s, t].setub(0)
    u.start_cost = pyo.Expression(
        expr=sum(g.startup[s]["cost"] * u.start_kind[s, t] for s, t in u.start_kind)
    )


def add_dispatch(u, g, hours):
    """Its output is a mix of the points of its cost curve, within its ramps."""
    least = g.power_output_minimum
    most = g.power_output_maximum
    curve = g.piecewise_production
    points = range(len(curve))
    u.extra, u.reserve = (pyo.Var(hours, bounds=(0, None)) for _ in range(2))  # above the minimum
    u.mix = pyo.Var(points, hours, bounds=(0, 1))
    u.limits = pyo.ConstraintList()
    u.power = pyo.Expression(hours, rule=lambda u, t: least * u.on[t] + u.extra[t])
    on_start = max(most - g.ramp_startup_limit, 0)
    on_stop = max(most - g.ramp_shutdown_limit, 0)
    before = g.unit_on_t0 * (g.power_output_t0 - least)
    if g.unit_on_t0 and g.power_output_t0 > g.ramp_shutdown_limit:
        u.stop[0].setub(0)
    for t in hours:
        offered = u.extra[t] + u.reserve[t]
        room = (most - least) * u.on[t]
        u.limits.add(offered <= room - on_start * u.start[t])
        if t + 1 in hours:
            u.limits.add(offered <= room - on_stop * u.stop[t + 1])
        u.limits.add(offered - before <= g.ramp_up_limit)
        u.limits.add(before - u.extra[t] <= g.ramp_down_limit)
        u.limits.add(u.extra[t] == sum((curve[k]["mw"] - least) * u.mix[k, t] for k in points))
        u.limits.add(u.on[t] == sum(u.mix[k, t] for k in points))
        before = u.extra[t]
    u.running_cost = pyo.Expression(
        expr=sum(curve[0]["cost"] * u.on[t] for t in hours)
        + sum((curve[k]["cost"] - curve[0]["cost"]) * u.mix[k, t] for k, t in u.mix)
    )


def perturbed(day, count, rng):
    """Demand and reserves move by up to 4% for the whole day, and by about 1% more each hour."""
    model = build(day)
    compiled = rv.CompiledModel(model)  # which then follows the mutable parameters cheaply
    for _ in range(count):
        factors = rng.uniform(0.96, 1.04) * rng.normal(1, 0.01, len(model.hours))
        model.load_factor.store_values(dict(enumerate(factors.tolist())))
        yield compiled.problem()


def invented_day():
    def unit(least, most, price, on):
        return {
            "must_run": 0,
            "power_output_minimum": least,
            "power_output_maximum": most,
            "piecewise_production": [{"mw": mw, "cost": price * mw} for mw in (least, most)],
            "startup": [{"lag": 2, "cost": 100}, {"lag": 4, "cost": 300}],
            **dict.fromkeys(["ramp_up_limit", "ramp_down_limit"], most),
            **dict.fromkeys(["ramp_startup_limit", "ramp_shutdown_limit"], most),
            **dict.fromkeys(["time_up_minimum", "time_down_minimum"], 2),
            "unit_on_t0": on,
            "power_output_t0": on * least,
            "time_up_t0": 9 * on,
            "time_down_t0": 9 * (1 - on),
        }

    return {
        "time_periods": 6,
        "demand": [60, 130, 70, 60, 60, 130],
        "reserves": [5] * 6,
        "thermal_generators": {"coal": unit(30, 100, 10, 1), "gas": unit(20, 60, 40, 0)},
        "renewable_generators": {
            "wind": {"power_output_minimum": [0] * 6, "power_output_maximum": [10] * 6}
        },
    }


if __name__ == "__main__":
    files = [path for folder in sys.argv[1:] for path in sorted(Path(folder).glob("*.json"))]
    days = [json.loads(path.read_text()) for path in files] if sys.argv[1:] else [invented_day()]
    for day in days:
        print(rv.solve(build(day), gap=0.01, time_limit=60))  # as forecast
        for problem in perturbed(day, 2, np.random.default_rng(0)):
            print(rv.solve(problem, gap=0.01, time_limit=60))
# Prints, among other things: objective  6700
