"""What a branching rule sees of a node. Each part is computed only if the rule asks for it."""

from functools import cached_property
from typing import Any

import numpy as np

from resolvent.arrays import Bools, Floats, Ints
from resolvent.branching.candidates import Candidates
from resolvent.branching.features import candidate_features
from resolvent.branching.graph import Bipartite, bipartite
from resolvent.branching.options import Branching
from resolvent.branching.probing import Probe, Split, capped, probe_variables, pruned_gain
from resolvent.branching.snapshot import Snapshot


class Node(Candidates):
    """A node to branch at, valid only during the call that it is passed to.

    Its arrays are over the candidates.
    """

    def __init__(
        self, model: Any, snapshot: Snapshot, rng: np.random.Generator, options: Branching
    ) -> None:
        super().__init__(model, snapshot)
        self.rng = rng
        self.options = options
        self.kept_probes: dict[int, Probe] = {}  # by candidate
        # Beside its scores, a rule may set these.
        self.up_first: Bools | None = None  # which child to visit first
        self.split: Split | None = None  # to branch on, in place of a variable

    @cached_property
    def features(self) -> Floats:
        """Cheap features, from the candidates alone, as (candidates, features)."""
        return candidate_features(self)

    @cached_property
    def graph(self) -> Bipartite:
        """The node's LP, cuts included, as a bipartite graph of columns and rows."""
        return bipartite(self.model, self.snapshot)

    def probe(self, candidates: Ints, *, keep: bool = False, most: float | None = None) -> Floats:
        """The true gains by strong branching, down and up, as (2, candidates).

        It leaves no trace in SCIP unless you `keep` the results, which then become pseudocosts,
        bounds for the children, and fixings. No gain is given as more than `most`.
        """
        probes = probe_variables(self, candidates, keep)
        gains = self.expected_gains.copy()
        for k, probe in probes.items():
            gains[:, k] = probe.gains(self.objective)
        gains = gains[:, candidates]
        if keep:
            self._keep(probes)
        return capped(self, gains, most or pruned_gain(gains))

    def _keep(self, probes: dict[int, Probe]) -> None:
        self.kept_probes |= probes
        for k, probe in probes.items():
            self.snapshot.probes[self.columns[k]] += 1
            steps = -self.fractions[k], 1.0 - self.fractions[k]
            for step, bound, is_valid, is_pruned in zip(steps, *probe, strict=True):
                if is_valid and not is_pruned:
                    gain = max(0.0, bound - self.objective)
                    self.model.updateVarPseudocost(self.variables[k], step, gain, 1.0)
