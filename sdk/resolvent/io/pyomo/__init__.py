"""A Pyomo model as a Problem, and a solution back into it."""
