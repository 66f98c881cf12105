"""Hydro-MILP and its extensions, in Pyomo."""
