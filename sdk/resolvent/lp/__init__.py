"""The LP relaxation: the methods that solve it, their warm starts, hot re-solves and cuts."""
