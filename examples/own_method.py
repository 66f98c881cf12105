"""A training method of your own, whose part is a new kind of advice and can be saved."""

import tempfile
from dataclasses import dataclass

import numpy as np

import resolvent as rv


@dataclass(frozen=True)
class LastOptimum(rv.Part):
    role = "last_optimum"
    stage = rv.Stage.START
    point: np.ndarray

    def fits(self, state):
        return len(self.point) == len(state.problem.cost)

    def apply(self, state):
        state.offer(self.point)


def fit(context, base, deadline):
    values = rv.solve(context.fit[-1], base.solver).values
    return base.with_part(LastOptimum(np.array(list(values.values()))))


def day(number):
    profits = [10, 9, 7 + number]
    return rv.Problem.from_arrays(profits, [[5, 4, 3]], 0, 7, upper=1, integer=True, maximize=True)


rv.METHODS.register("yesterday", rv.Method(fit, parts={"last-optimum": LastOptimum}))
with tempfile.TemporaryDirectory() as folder:
    rv.train(map(day, range(5)), "yesterday", workers=1, out=f"{folder}/own.policy")
    result = rv.solve(day(9), policy=f"{folder}/own.policy")
print(f"first point {result.trace[0].objective:g}, stages {', '.join(result.stages)}")
# Prints, among other things: first point 25, stages load, last_optimum, solver
