"""The stage that bounds a problem by Lagrangian relaxation, and fixes variables by cost."""

from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from resolvent import verdict
from resolvent.arrays import Floats
from resolvent.bounding.knapsacks import Knapsacks
from resolvent.bounding.lagrangian import Lagrangian, StepSchedule, ascend
from resolvent.bounding.one_tree import OneTree
from resolvent.engine.solver import Solver
from resolvent.presolve.objective import rounded_up
from resolvent.problem import Problem

RELAXATIONS: tuple[type[Lagrangian], ...] = (Knapsacks, OneTree)
_GUESSING_EFFORT = 20
_LARGEST_MULTIPLIER = 1e4  # beyond this, rounding could bend the bound


class Bounder(Protocol):
    """A part that says where subgradient ascent on a Lagrangian bound starts."""

    @property
    def steps(self) -> int:
        """The most steps that the ascent takes."""

    def start(self, relaxation: Lagrangian) -> tuple[Floats, StepSchedule] | None:
        """The multipliers to ascend from, and the step schedule. None declines."""


@dataclass(frozen=True)
class ColdStart:
    """The bounder that learns nothing."""

    steps: int = 200

    def start(self, relaxation: Lagrangian) -> tuple[Floats, StepSchedule]:
        """Multipliers of zero, and the default schedule."""
        return np.zeros(relaxation.size), StepSchedule()


def recognise(problem: Problem) -> Lagrangian | None:
    """The first of `RELAXATIONS` that holds for this problem, if any does."""
    return next(filter(None, (kind.recognise(problem) for kind in RELAXATIONS)), None)


def tighten(bounder: Bounder, solver: Solver, problem: Problem) -> Problem:
    """The problem without the values that no optimum has. It may carry cuts, which stay."""
    record = solver.record
    try:
        relaxation = recognise(record.problem)
        advice = relaxation and bounder.start(relaxation)
        if not relaxation or not advice:
            record.unused.append("bounder")
            return problem
        start, schedule = advice
        for bound, multipliers in ascend(relaxation, start, bounder.steps, schedule):
            if not abs(multipliers).max() < _LARGEST_MULTIPLIER:
                raise ValueError("the multipliers are out of range")
            record.prove(float(rounded_up(problem, bound)))
            if record.is_over():
                return problem
    except Exception as error:
        record.drop("bounder", error)
        return problem

    lower = problem.lower.copy()
    upper = problem.upper.copy()
    columns = relaxation.columns
    _, guess = relaxation.guess(multipliers, _GUESSING_EFFORT)
    lower[columns] = upper[columns] = guess.clip(lower[columns], upper[columns])
    solver.explore(problem, lower, upper, nodes=1)  # which finds the other variables

    forced = rounded_up(problem, relaxation.forced(multipliers))
    record.prove(float(forced.min(axis=0).max()))  # each variable takes one of its two values
    return filtered(problem, relaxation, forced, record.objective)


def filtered(problem: Problem, relaxation: Lagrangian, forced: Floats, incumbent: float) -> Problem:
    """The problem with each binary fixed whose other value `forced` rules out.

    Only what is strictly worse than the incumbent goes, so every optimum stays.
    """
    lower = problem.lower.copy()
    upper = problem.upper.copy()
    cutoff = incumbent + 10 * verdict.TOLERANCE * max(1.0, abs(incumbent))
    not_zero, not_one = forced > cutoff
    lower[relaxation.columns[not_zero]] = 1
    upper[relaxation.columns[not_one]] = 0
    return replace(problem, lower=lower, upper=upper)
