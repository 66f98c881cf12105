"""Limits so long that a test ends when its work does, on any machine and under any load."""

BUDGET = 1e7  # seconds of training: steps, epochs and trials run out first, and set the schedule
PATIENCE = 600  # seconds: only a test that hangs waits so long
