"""The fractional variables at a node, among which a branching rule chooses."""

from functools import cached_property
from typing import Any

import numpy as np
from pyscipopt import SCIP_BRANCHDIR

from resolvent.arrays import Floats, Ints
from resolvent.branching.snapshot import Snapshot

DIRECTIONS = (SCIP_BRANCHDIR.DOWNWARDS, SCIP_BRANCHDIR.UPWARDS)


class Candidates:
    """The branching candidates of the LP that SCIP has just solved. Arrays are over them."""

    def __init__(self, model: Any, snapshot: Snapshot) -> None:
        variables, values, _, _, first_priority, _ = model.getLPBranchCands()
        self.model = model
        self.snapshot = snapshot
        self.variables: list[Any] = variables[:first_priority]
        self.values: Floats = np.array(values[:first_priority])
        self.fractions: Floats = self.values % 1.0
        self.depth: int = model.getDepth()
        self.objective: float = model.getLPObjVal()

    @property
    def gap(self) -> float:
        """By how much the node's bound must rise for it to be pruned. Huge without an incumbent."""
        return self.model.getCutoffbound() - self.objective

    @cached_property
    def columns(self) -> Ints:
        """Where the candidates stand among the graph's columns."""
        position = self.snapshot.position
        return np.array([position[variable.getIndex()] for variable in self.variables])

    @cached_property
    def expected_gains(self) -> Floats:
        """By how much pseudocosts expect the bound to rise, down and up, as (2, candidates)."""
        pseudocost = self.model.getVarPseudocost
        per_unit = [[pseudocost(v, way) for v in self.variables] for way in DIRECTIONS]
        return np.array(per_unit) * (self.fractions, 1.0 - self.fractions)
