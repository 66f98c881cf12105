"""What a branching rule sees of a node. Each part is computed only if the rule asks for it."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from resolvent.arrays import Bools, Floats, Ints
from resolvent.branching.features import DIRECTIONS, candidate_features
from resolvent.branching.graph import Bipartite, bipartite
from resolvent.branching.options import Branching
from resolvent.branching.snapshot import Snapshot

PROBE_ITERATIONS = 500
_LEAST_GAIN = 1e-6


class Probe(NamedTuple):
    """The LPs of a candidate's two children, down and then up."""

    bounds: tuple[float, float]
    are_valid: tuple[bool, bool]  # a bound that is not valid is an estimate, and proves nothing
    are_pruned: tuple[bool, bool]


class Split(NamedTuple):
    """A sum of integer variables with whole weights: it is at most `below`, or more than that."""

    variables: list[Any]
    weights: list[float]
    below: int


class Node:
    """Valid only during the call that it is passed to. Arrays are over the candidates."""

    def __init__(
        self, model: Any, snapshot: Snapshot, rng: np.random.Generator, effort: Branching
    ) -> None:
        variables, values, _, _, first_priority, _ = model.getLPBranchCands()
        self.model, self.snapshot, self.rng, self.effort = model, snapshot, rng, effort
        self.variables: list[Any] = variables[:first_priority]
        self.values: Floats = np.array(values[:first_priority])
        self.fractions: Floats = self.values % 1.0
        self.depth: int = model.getDepth()
        self.objective: float = model.getLPObjVal()
        self.findings: dict[int, Probe] = {}
        # Beside its scores, a rule may set these.
        self.up_first: Bools | None = None  # which child to visit first
        self.split: Split | None = None  # to branch on, in place of a variable

    @cached_property
    def columns(self) -> Ints:
        """Where the candidates stand among the graph's columns."""
        position = self.snapshot.position
        return np.array([position[variable.getIndex()] for variable in self.variables])

    @cached_property
    def expected_gains(self) -> Floats:
        """(2, candidates): by how much pseudocosts expect the bound to rise, down and up."""
        pseudocost = self.model.getVarPseudocost
        per_unit = [[pseudocost(v, way) for v in self.variables] for way in DIRECTIONS]
        return np.array(per_unit) * (self.fractions, 1.0 - self.fractions)

    @cached_property
    def features(self) -> Floats:
        """(candidates, features), from the candidates alone."""
        return candidate_features(self)

    @cached_property
    def graph(self) -> Bipartite:
        return bipartite(self.model, self.snapshot)

    def probe(self, candidates: Ints, *, keep: bool = False, most: float | None = None) -> Floats:
        """(2, candidates): the true gains, by strong branching.

        It leaves no trace in SCIP unless you `keep` the results, which then become pseudocosts,
        bounds for the children, and fixings. No gain is given as more than `most`.
        """
        model, probes = self.model, {}
        model.startStrongbranch()
        try:
            for k in candidates.tolist():
                answer = model.getVarStrongbranch(self.variables[k], PROBE_ITERATIONS, not keep)
                if not answer[-1]:  # the last item flags an LP error
                    probes[k] = Probe(answer[0:2], answer[2:4], answer[4:6])
        finally:
            model.endStrongbranch()
        gains, room = self.expected_gains.copy(), model.getCutoffbound() - self.objective
        for k, probe in probes.items():
            gains[:, k] = np.where(
                probe.are_pruned, np.inf, np.array(probe.bounds) - self.objective
            )
        # A pruned child gains the distance to the incumbent; without one, more than any other.
        gains = gains[:, candidates]
        most = most or 10 * gains[np.isfinite(gains)].max(initial=_LEAST_GAIN)
        gains = np.clip(gains, 0.0, max(_LEAST_GAIN, min(room, most)))
        if keep:
            self._keep(probes)
        return gains

    def _keep(self, probes: dict[int, Probe]) -> None:
        self.findings |= probes
        for k, probe in probes.items():
            self.snapshot.probes[self.columns[k]] += 1
            steps = -self.fractions[k], 1.0 - self.fractions[k]
            for step, bound, is_valid, is_pruned in zip(steps, *probe, strict=True):
                if is_valid and not is_pruned:
                    gain = max(0.0, bound - self.objective)
                    self.model.updateVarPseudocost(self.variables[k], step, gain, 1.0)


def product_score(gains: Floats) -> Floats:
    """The logarithm of the usual product of the two gains."""
    return np.log(np.maximum(gains, _LEAST_GAIN)).sum(axis=0)
