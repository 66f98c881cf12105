"""The conditioner that `l2c` trains (Malhotra et al.). It needs the `learn` extra."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np
from scipy.special import expit, log_softmax

from resolvent.arrays import Bools, Floats, Ints
from resolvent.branching.node import Node
from resolvent.branching.rules import Brancher
from resolvent.heuristics.conditioner import Guess
from resolvent.lp.relaxation import LPSolution
from resolvent.methods.l2c.query import Query
from resolvent.nn.batch import Batch
from resolvent.nn.deep import DeepNetwork
from resolvent.nn.graph import StoredNetwork, inference

_ROUNDS = 8  # of conditioning; each decides an equal share of the integers, at most


class Opinion(NamedTuple):
    is_up: Bools  # the likelier value
    confidence: Floats  # that an optimum has it
    merit: Floats  # the log of that, plus the log-chance that it simplifies the problem most


class Sequel(NamedTuple):
    """A sequence of decisions."""

    evidence: Ints
    confidence: Floats  # of each, when it was made
    merit: float  # summed


@dataclass(frozen=True, eq=False, repr=False)
class L2C(StoredNetwork):
    """Its outputs are the optimality logit, and the simplification score of each value."""

    kind: ClassVar[type] = DeepNetwork
    habits: Floats
    threshold: float
    beam: int  # 1 is greedy
    guided_levels: int

    def opinions(self, query: Query, evidences: Sequence[Ints]) -> Iterator[Opinion]:
        with inference():
            batch = Batch.of([query.given(evidence, self.habits) for evidence in evidences])
            outputs = self.network(batch).numpy().astype(float)
        for output in np.split(outputs, len(evidences)):
            odds, down, up = output.T
            confidence, simplicity = expit(abs(odds)), log_softmax(np.where(odds > 0, up, down))
            yield Opinion(odds > 0, confidence, np.log(confidence) + simplicity)

    def predict(self, vertex: LPSolution, columns: Ints) -> Guess:
        query = Query.of(vertex)
        evidence, confidence, _ = self.condition(query)
        (last,) = self.opinions(query, [evidence])
        is_up = np.where(evidence, evidence > 0, last.is_up) & query.is_open
        confidence = np.where(evidence, confidence, last.confidence)
        return Guess(
            (query.below + is_up)[columns], np.where(query.is_open, confidence, 1.0)[columns]
        )

    def condition(self, query: Query) -> Sequel:
        """Beam search. The network is asked again after each block of confident decisions."""
        count, block = len(query.below), math.ceil(query.is_open.sum() / _ROUNDS)
        beam = [Sequel(np.zeros(count, np.int8), np.zeros(count), 0.0)]
        for _ in range(_ROUNDS):
            opinions = self.opinions(query, [sequel.evidence for sequel in beam])
            pairs = zip(beam, opinions, strict=True)
            children = [child for pair in pairs for child in self._children(query, *pair, block)]
            if not children:
                break
            children.sort(key=lambda child: -child.merit / np.count_nonzero(child.evidence))
            beam = list({child.evidence.tobytes(): child for child in children}.values())
            del beam[self.beam :]
        return beam[0]

    def _children(
        self, query: Query, parent: Sequel, opinion: Opinion, block: int
    ) -> Iterator[Sequel]:
        is_sure = query.is_open & (parent.evidence == 0) & (opinion.confidence >= self.threshold)
        ranked = np.flatnonzero(is_sure)[np.argsort(-opinion.merit[is_sure])]
        for first in range(0, len(ranked), max(block, 1))[: self.beam]:
            chosen = ranked[first : first + block]
            evidence, confidence = parent.evidence.copy(), parent.confidence.copy()
            evidence[chosen] = np.where(opinion.is_up[chosen], 1, -1)
            confidence[chosen] = opinion.confidence[chosen]
            yield Sequel(evidence, confidence, parent.merit + opinion.merit[chosen].sum())

    def guide(self, vertex: LPSolution) -> Brancher | None:
        return _Guide(self, Query.of(vertex)) if self.guided_levels else None


@dataclass(frozen=True)
class _Guide:
    """Inside SCIP, a node's bounds are the evidence. It picks the variable and the first child."""

    l2c: L2C
    query: Query

    def score(self, node: Node) -> Floats | None:
        query, snapshot = self.query, node.snapshot
        places = snapshot.origins[node.columns]
        if node.depth >= self.l2c.guided_levels or (places < 0).all():
            return None
        is_known = (snapshot.origins >= 0) & query.is_open[snapshot.origins]
        lower, upper = (side[is_known] for side in snapshot.bounds())
        known, evidence = snapshot.origins[is_known], np.zeros(len(query.below), np.int8)
        evidence[known] = 1 * (lower > query.below[known]) - (upper <= query.below[known])
        (opinion,) = self.l2c.opinions(query, [evidence])
        node.up_first = (query.below + opinion.is_up)[places] > node.values
        return np.where(places >= 0, opinion.merit[places], -np.inf)
