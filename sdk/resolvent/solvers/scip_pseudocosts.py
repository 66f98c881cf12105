"""Carrying SCIP's pseudocosts from one solve to another."""

from typing import Any

import numpy as np
import pyscipopt
from pyscipopt import SCIP_BRANCHDIR, SCIP_EVENTTYPE

from resolvent.arrays import Floats
from resolvent.problem import Problem

_WEIGHT = 2.0  # branchings that a known pseudocost counts for
_DIRECTIONS = (SCIP_BRANCHDIR.DOWNWARDS, SCIP_BRANCHDIR.UPWARDS)


def seed_pseudocosts(model: pyscipopt.Model, variables: list[Any], pseudocosts: Floats) -> None:
    """Give SCIP each known pseudocost, once presolving has ended."""
    known = np.flatnonzero(np.isfinite(pseudocosts).all(axis=0))
    if known.size:
        seeds = [(variables[j], *pseudocosts[:, j].tolist()) for j in known]
        model.includeEventhdlr(_Seeder(seeds), "seeder", "sets the pseudocosts at the root")


def read_pseudocosts(model: pyscipopt.Model, variables: list[Any], problem: Problem) -> Floats:
    """Down, up and the number of branchings for each variable; NaN where SCIP has seen nothing."""
    found = np.full((3, len(variables)), np.nan)
    for j in np.flatnonzero(problem.integer).tolist():
        variable = model.getTransformedVar(variables[j])
        if variable.isActive():
            costs = (model.getVarPseudocost(variable, way) for way in _DIRECTIONS)
            found[:, j] = *costs, sum(map(variable.getNBranchings, _DIRECTIONS))
    # For a variable without a history of its own, SCIP gives the mean over all.
    for costs in found[:2]:
        values, counts = np.unique(costs[costs > 0], return_counts=True)
        if counts.max(initial=0) > 1:
            costs[costs == values[counts.argmax()]] = np.nan
    return found


class _Seeder(pyscipopt.Eventhdlr):
    def __init__(self, seeds: list[tuple[Any, ...]]) -> None:
        self._seeds = seeds

    def eventinit(self) -> None:
        self.model.catchEvent(SCIP_EVENTTYPE.NODEFOCUSED, self)

    def eventexec(self, event: Any) -> None:
        model = self.model
        model.dropEvent(SCIP_EVENTTYPE.NODEFOCUSED, self)
        for original, down, up in self._seeds:
            variable = model.getTransformedVar(original)
            if variable.isActive():
                model.updateVarPseudocost(variable, -1.0, down, _WEIGHT)
                model.updateVarPseudocost(variable, 1.0, up, _WEIGHT)
