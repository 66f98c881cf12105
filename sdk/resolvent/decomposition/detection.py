"""Choosing the rows that couple a model's blocks, and solving it by that decomposition."""

from collections.abc import Iterator
from itertools import combinations, islice

import numpy as np

from resolvent.arrays import Bools, Floats, Ints
from resolvent.decomposition.blocks import Blocks, is_small_integer
from resolvent.decomposition.diagram import Diagram
from resolvent.decomposition.master import Master
from resolvent.decomposition.search import BranchAndPrice
from resolvent.engine.solver import Solver
from resolvent.lp.root import solve_from
from resolvent.problem import Problem

_MOST_COUPLING_ROWS = 1000
_MOST_CLASSES = 16
_MOST_TRIED = 3
_LEAST_RISE = 1e-5  # over the LP's bound, relative to it


def possible_blocks(problem: Problem, classes: Ints) -> Iterator[Blocks]:
    """The decompositions in which whole classes of rows couple, those with few classes first.

    Rows with a continuous variable always do, beside at most two more classes.
    """
    is_wide = ~is_small_integer(problem) & (problem.lower < problem.upper)
    forced = np.unique(classes[abs(problem.matrix) @ is_wide > 0])
    sizes = np.bincount(classes)
    others = np.setdiff1d(np.flatnonzero(sizes), forced)
    others = others[np.argsort(sizes[others], kind="stable")][:_MOST_CLASSES]
    working = list[set[int]]()
    for count in range(3):
        for chosen in map(set, combinations(others.tolist(), count)):
            coupling = [*forced, *chosen]
            if sizes[coupling].sum() > _MOST_COUPLING_ROWS or any(w < chosen for w in working):
                continue
            if blocks := Blocks.without(problem, np.isin(classes, coupling)):
                working.append(chosen)
                yield blocks


def decompose(solver: Solver, classes: Ints, known: Floats) -> bool:
    """Branch and price, if a decomposition beats the LP's bound. Say whether one does.

    `known` holds earlier multipliers, and NaN for other rows. They name the classes that couple.
    """
    record = solver.record
    problem = record.problem
    is_known = np.isfinite(known)
    remembered = is_known.any() and Blocks.without(problem, _in_classes(classes, is_known))
    if remembered:
        sums = np.bincount(classes, np.where(is_known, known, 0.0))
        means = sums / np.maximum(1, np.bincount(classes, is_known))
        start = np.where(is_known, known, means[classes])
        to_beat = -np.inf
        candidates = [remembered]
    else:
        candidates = list(islice(possible_blocks(problem, classes), _MOST_TRIED))
        if not candidates or (root := solve_from(record, None)[1]) is None:
            return False
        start = root.duals
        to_beat = root.objective + _LEAST_RISE * abs(root.objective)
    best = None
    for blocks in candidates:
        if (diagram := Diagram.compile(blocks, record.must_stop)) is not None:
            search = BranchAndPrice(Master(blocks, diagram), solver, start[blocks.coupling])
            if to_beat < search.root.bound < np.inf:
                to_beat = search.root.bound
                best = search, blocks.coupling
    if best is None:
        return False
    search, coupling = best
    record.observed.multipliers = np.full(len(known), np.nan)
    record.observed.multipliers[coupling] = search.root.multipliers
    search.run()
    return True


def _in_classes(classes: Ints, is_member: Bools) -> Bools:
    return np.isin(classes, classes[is_member])
