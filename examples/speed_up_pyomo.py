"""Learn from past days of your own Pyomo model, then time the policy on new days."""

import numpy as np
import pyomo.environ as pyo

import resolvent as rv


def battery(day, hours=range(96)):  # charges freely, but discharges at 4 to 10 MW or not at all
    rng = np.random.default_rng(day)
    m = pyo.ConcreteModel(f"day {day}")
    price = rng.uniform(20, 120, len(hours))
    sun = rng.uniform(0, 6, len(hours))
    m.out = pyo.Var(hours, bounds=(0, 10))
    m.charge = pyo.Var(hours, bounds=(0, 40))
    m.on = pyo.Var(hours, domain=pyo.Binary)
    m.rules = pyo.ConstraintList()
    for t in hours:
        m.rules.add(m.charge[t] <= (m.charge[t - 1] if t else 0) + sun[t] - m.out[t])
        m.rules.add(m.out[t] <= 10 * m.on[t])
        m.rules.add(m.out[t] >= 4 * m.on[t])
    m.sales = pyo.Objective(expr=sum(price[t] * m.out[t] for t in hours), sense=pyo.maximize)
    return m


policy = rv.train(map(battery, range(40)), budget=20, gap=1e-3)
print(rv.compare(map(battery, range(40, 50)), [policy, "no-learning"], gap=1e-3))
today = battery(50)
print(rv.solve(today, policy=policy, gap=1e-3))  # today.out[t].value now holds the plan
# Prints, among other things: All objectives agree
