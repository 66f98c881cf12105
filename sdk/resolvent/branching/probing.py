"""Solving the LPs of a node's children without branching, and scoring what they gain.

SCIP has three ways to do it. Strong branching is the fastest, a dive can add a row, and
probing can go several levels down.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
from pyscipopt import SCIP_LPSOLSTAT

from resolvent.arrays import Floats, Ints
from resolvent.branching.candidates import Candidates

_ITERATIONS = 500  # of the simplex method, for one child
_LEAST_GAIN = 1e-6
_PRUNED_FACTOR = 10


class Probe(NamedTuple):
    """The LPs of a candidate's two children, down and then up."""

    bounds: tuple[float, float]
    are_valid: tuple[bool, bool]  # a bound that is not valid is an estimate, and proves nothing
    are_pruned: tuple[bool, bool]

    def gains(self, objective: float) -> Floats:
        """By how much each bound exceeds the parent's objective; infinite for a pruned child."""
        return np.where(self.are_pruned, np.inf, np.array(self.bounds) - objective)


class Split(NamedTuple):
    """A sum of integer variables with whole weights: it is at most `below`, or more than that."""

    variables: list[Any]
    weights: list[float]
    below: int


class Branch(NamedTuple):
    """One side of a branching on a variable with a fractional value."""

    variable: Any
    value: float
    is_up: bool


def probe_variables(node: Candidates, candidates: Ints, keep: bool) -> dict[int, Probe]:
    """Strong-branch on these candidates. One whose LP fails is left out."""
    model = node.model
    probes = {}
    model.startStrongbranch()
    try:
        for k in candidates.tolist():
            answer = model.getVarStrongbranch(node.variables[k], _ITERATIONS, not keep)
            if not answer[-1]:  # the last item flags an LP error
                probes[k] = Probe(answer[0:2], answer[2:4], answer[4:6])
    finally:
        model.endStrongbranch()
    return probes


def probe_split(node: Candidates, split: Split) -> Floats:
    """The gains of a split's two sides, from a dive. A side whose LP fails gains nothing."""
    model = node.model
    gains = np.zeros(2)
    row = model.createEmptyRowUnspec("split", None, None)
    model.cacheRowExtensions(row)
    for variable, weight in zip(split.variables, split.weights, strict=True):
        model.addVarToRow(row, variable, weight)
    model.flushRowExtensions(row)
    model.startDive()
    try:
        model.addRowDive(row)
        sides = (-model.infinity(), split.below), (split.below + 1, model.infinity())
        for side, (low, high) in enumerate(sides):
            model.chgRowRhsDive(row, high)
            model.chgRowLhsDive(row, low)
            if (bound := _child_bound(model, model.solveDiveLP)) is not None:
                gains[side] = bound - node.objective
    finally:
        model.endDive()
        model.releaseRow(row)
    return gains


@contextmanager
def probing_mode(model: Any) -> Iterator[None]:
    """Allow `probe_path`, and put SCIP back at the real node afterwards."""
    model.startProbing()
    try:
        yield
    finally:
        model.endProbing()


def probe_path(model: Any, path: Sequence[Branch]) -> float | None:
    """The bound of the node that `path` leads to: infinite if pruned, None if its LP fails.

    SCIP is left at that LP, so its candidates can be read.
    """
    model.backtrackProbing(0)
    model.newProbingNode()
    for variable, value, is_up in path:
        if is_up:
            model.chgVarLbProbing(variable, math.ceil(value))
        else:
            model.chgVarUbProbing(variable, math.floor(value))
    return _child_bound(model, model.solveProbingLP)


def _child_bound(model: Any, solve_lp: Callable[[int], tuple[bool, bool]]) -> float | None:
    has_failed, is_pruned = solve_lp(_ITERATIONS)
    if is_pruned:
        return math.inf
    if has_failed or model.getLPSolstat() != SCIP_LPSOLSTAT.OPTIMAL:
        return None
    return model.getLPObjVal()


def pruned_gain(gains: Floats) -> float:
    """A finite gain for a pruned child, well above all the finite ones among `gains`."""
    return _PRUNED_FACTOR * gains[np.isfinite(gains)].max(initial=_LEAST_GAIN)


def capped(node: Candidates, gains: Floats, most: float) -> Floats:
    """The gains, with none below zero and none above `most` or the node's gap."""
    return np.clip(gains, 0.0, max(_LEAST_GAIN, min(node.gap, most)))


def product_score(gains: Floats) -> Floats:
    """The logarithm of the usual product of the two gains."""
    return np.log(np.maximum(gains, _LEAST_GAIN)).sum(axis=0)
