"""Keep your Pyomo script, and change only the solver's name."""

import pyomo.environ as pyo

import resolvent.plugin  # noqa: F401  (registers the solver)

m = pyo.ConcreteModel()
m.chairs = pyo.Var(domain=pyo.NonNegativeIntegers)
m.tables = pyo.Var(domain=pyo.NonNegativeIntegers)
m.wood = pyo.Constraint(expr=3 * m.chairs + 8 * m.tables <= 50)
m.labour = pyo.Constraint(expr=4 * m.chairs + 5 * m.tables <= 45)
m.profit = pyo.Objective(expr=20 * m.chairs + 45 * m.tables, sense=pyo.maximize)

results = pyo.SolverFactory("resolvent", policy="no-learning").solve(m)  # or a policy file
print(results.solver.termination_condition, m.chairs.value, m.tables.value, m.profit())
# Prints, among other things: optimal 6.0 4.0 300.0
