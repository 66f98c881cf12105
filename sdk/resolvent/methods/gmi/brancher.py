"""`gmi-strong`: strong branching over single variables and GMI splits (Strang 2026, chapter 3)."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from resolvent.arrays import Floats, Ints
from resolvent.branching.node import Node
from resolvent.branching.probing import Split, capped, probe_split, product_score, pruned_gain
from resolvent.policy.policy import Policy

_LARGEST_WEIGHT = 100  # beyond it, the integers' tolerances add up to a fraction
_LEAST_FRACTION = 1e-3
_CLEARLY_BETTER = 1e-6  # a tie goes to the variable, whose bound propagates


@dataclass(frozen=True)
class GmiStrong:
    """Full strong branching over the candidates and, near the root, their GMI splits."""

    depth: int = 3
    """Splits are tried in this many levels of the tree. Below them, this is `strong`."""

    def attach(self, model: Any) -> None:
        """Turn off symmetry handling, which is only right for branchings on one variable."""
        if self.depth:
            model.setParam("misc/usesymmetry", 0)

    def score(self, node: Node) -> Floats:
        """Each candidate's strong-branching score. A split that beats them all is set on `node`."""
        gains = node.probe(np.arange(len(node.values)))
        scores = product_score(gains)
        if node.depth < self.depth:
            has_incumbent = node.gap < node.model.infinity() / 2
            most = node.gap if has_incumbent else pruned_gain(gains)
            best = scores.max() + _CLEARLY_BETTER
            for split in gmi_splits(node):
                score = product_score(capped(node, probe_split(node, split), most))
                if score > best:
                    node.split = split
                    best = score
        return scores


POLICY = Policy(name="gmi-strong", brancher=GmiStrong())


def gmi_splits(node: Node) -> list[Split]:
    """For each candidate, the split behind the Gomory mixed-integer cut of its tableau row.

    Any whole weights on integer variables make a valid split, so a poor tableau does no harm.
    """
    model = node.model
    snapshot = node.snapshot
    value = snapshot.values()
    lower, upper = snapshot.bounds()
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
