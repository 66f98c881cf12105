"""`gmi-strong`: strong branching over single variables and GMI splits (Strang 2026, chapter 3)."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from pyscipopt import SCIP_LPSOLSTAT

from resolvent.arrays import Floats, Ints
from resolvent.branching.node import PROBE_ITERATIONS, Node, Split, product_score
from resolvent.policy.policy import Policy

_LARGEST_WEIGHT = 100  # beyond it, the integers' tolerances add up to a fraction
_LEAST_FRACTION = 1e-3
_CLEARLY_BETTER = 1e-6  # a tie goes to the variable, whose bound propagates


@dataclass(frozen=True)
class GmiStrong:
    depth: int = 3
    """Splits are tried in this many levels of the tree. Below them, this is `strong`."""

    def attach(self, model: Any) -> None:
        if self.depth:
            model.setParam("misc/usesymmetry", 0)

    def score(self, node: Node) -> Floats:
        gains = node.probe(np.arange(len(node.values)))
        scores = product_score(gains)
        if node.depth < self.depth:
            room = node.model.getCutoffbound() - node.objective
            most = room if room < node.model.infinity() / 2 else 10 * gains.max()
            best = scores.max() + _CLEARLY_BETTER
            for split in gmi_splits(node):
                score = product_score(np.minimum(_gains(node, split), most))
                if score > best:
                    node.split, best = split, score
        return scores


POLICY = Policy(name="gmi-strong", brancher=GmiStrong())


def gmi_splits(node: Node) -> list[Split]:
    """For each candidate, the split behind the Gomory mixed-integer cut of its tableau row.

    Any whole weights on integer variables make a valid split, so a poor tableau does no harm.
    """
    model, snapshot = node.model, node.snapshot
    value, (lower, upper) = snapshot.values(), snapshot.bounds()
    basis = {column: row for row, column in enumerate(model.getLPBasisInd())}
    may_move = np.array([v.vtype() in ("BINARY", "INTEGER") for v in snapshot.variables])
    may_move &= lower < upper
    may_move[[column for column in basis if column >= 0]] = False
    away = np.where(upper - value < value - lower, -1.0, 1.0)  # from the bound that it rests on

    splits = []
    for column, fraction in zip(node.columns.tolist(), node.fractions, strict=True):
        if column not in basis or snapshot.variables[column].vtype() not in ("BINARY", "INTEGER"):
            continue
        entries = away * model.getLPBInvARow(basis[column])
        weights = may_move * away * (np.floor(entries) + (entries % 1.0 > fraction))
        weights[column] = 1
        places: Ints = np.flatnonzero(weights)
        level = float(weights @ value)
        is_sound = abs(weights).max() <= _LARGEST_WEIGHT
        if len(places) > 1 and is_sound and abs(level - round(level)) > _LEAST_FRACTION:
            variables = [snapshot.variables[j] for j in places]
            splits.append(Split(variables, weights[places].tolist(), math.floor(level)))
    return splits


def _gains(node: Node, split: Split) -> Floats:
    """Down and up, in a dive, which SCIP undoes."""
    model, gains = node.model, np.zeros(2)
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
            has_failed, is_pruned = model.solveDiveLP(PROBE_ITERATIONS)
            if is_pruned:
                gains[side] = np.inf
            elif not has_failed and model.getLPSolstat() == SCIP_LPSOLSTAT.OPTIMAL:
                gains[side] = model.getLPObjVal() - node.objective
    finally:
        model.endDive()
        model.releaseRow(row)
    return gains
