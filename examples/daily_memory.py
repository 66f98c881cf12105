"""Assign each day's orders to production lines, and let a memory learn from day to day."""

import tempfile

import numpy as np
import pyomo.environ as pyo

import resolvent as rv

LINES, CATALOGUE = range(4), range(26)
plant = np.random.default_rng(0)
hours = plant.integers(5, 100, (len(LINES), len(CATALOGUE)))
cost = 111 - hours + plant.integers(-10, 11, hours.shape)


def model_of(day):
    """Most of the catalogue is ordered each day, so variables come and go."""
    today = np.random.default_rng([0, day])
    orders = [j for j in CATALOGUE if today.random() < 0.85]
    capacity = (0.8 * hours[:, orders].sum(axis=1) / len(LINES)).round()
    m = pyo.ConcreteModel(name=f"day {day}")
    m.runs = pyo.Var(LINES, orders, within=pyo.Binary)
    m.once = pyo.Constraint(orders, rule=lambda m, j: sum(m.runs[:, j]) == 1)
    m.busy = pyo.Constraint(
        LINES, rule=lambda m, i: sum(hours[i, j] * m.runs[i, j] for j in orders) <= capacity[i]
    )
    m.cost = pyo.Objective(expr=sum(cost[key] * m.runs[key] for key in m.runs))
    return m


with tempfile.TemporaryDirectory() as folder:  # yours would be a folder that lasts
    for day in range(8):
        result = rv.solve(model_of(day), memory=folder)
        print(f"day {day}: {result.status} at {result.objective:.0f} in {result.seconds:.2f} s")
    print(rv.Memory(folder).summary())

# Prints, among other things: 8 solves and 8 models
