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


class Prediction(NamedTuple):
    """What the network says of each variable, given some evidence."""

    is_up: Bools  # the likelier value
    confidence: Floats  # that an optimum has it
    log_score: Floats  # the log of that, plus the log-chance that it simplifies the problem most


class BeamEntry(NamedTuple):
    """A sequence of decisions that the beam search holds."""

    evidence: Ints
    confidence: Floats  # of each decision, when it was made
    log_score: float  # summed


@dataclass(frozen=True, eq=False, repr=False)
class L2C(StoredNetwork):
    """A conditioner that decides the integers in rounds, each given the decisions before.

    Its network's outputs are the optimality logit, and the simplification score of each value.
    """

    kind: ClassVar[type] = DeepNetwork
    habits: Floats  # each column's mean over the training solutions; empty if their sizes differ
    threshold: float
    beam: int  # 1 is greedy
    guided_levels: int

    def evaluate(self, query: Query, evidences: Sequence[Ints]) -> Iterator[Prediction]:
        """The network's prediction under each of these sets of evidence."""
        with inference():
            batch = Batch.of([query.given(evidence, self.habits) for evidence in evidences])
            outputs = self.network(batch).numpy().astype(float)
        for output in np.split(outputs, len(evidences)):
            odds, down, up = output.T
            confidence = expit(abs(odds))
            simplicity = log_softmax(np.where(odds > 0, up, down))
            yield Prediction(odds > 0, confidence, np.log(confidence) + simplicity)

    def predict(self, vertex: LPSolution, columns: Ints) -> Guess:
        """The beam search's decisions, and the likelier value of each integer that it left open."""
        query = Query.of(vertex)
        evidence, confidence, _ = self.condition(query)
        (last,) = self.evaluate(query, [evidence])
        is_up = np.where(evidence, evidence > 0, last.is_up) & query.is_open
        confidence = np.where(evidence, confidence, last.confidence)
        values = query.below + is_up
        return Guess(values[columns], np.where(query.is_open, confidence, 1.0)[columns])

    def condition(self, query: Query) -> BeamEntry:
        """The best sequence of decisions that a beam search finds.

        The network is asked again after each block of confident decisions.
        """
        count = len(query.below)
        block = math.ceil(query.is_open.sum() / _ROUNDS)
        beam = [BeamEntry(np.zeros(count, np.int8), np.zeros(count), 0.0)]
        for _ in range(_ROUNDS):
            predictions = self.evaluate(query, [entry.evidence for entry in beam])
            pairs = zip(beam, predictions, strict=True)
            children = [child for pair in pairs for child in self._children(query, *pair, block)]
            if not children:
                break
            children.sort(key=lambda child: -child.log_score / np.count_nonzero(child.evidence))
            beam = list({child.evidence.tobytes(): child for child in children}.values())
            del beam[self.beam :]
        return beam[0]

    def _children(
        self, query: Query, parent: BeamEntry, prediction: Prediction, block: int
    ) -> Iterator[BeamEntry]:
        """The parent, extended by each of the best blocks of confident decisions."""
        is_undecided = query.is_open & (parent.evidence == 0)
        is_sure = is_undecided & (prediction.confidence >= self.threshold)
        ranked = np.flatnonzero(is_sure)[np.argsort(-prediction.log_score[is_sure])]
        for first in range(0, len(ranked), max(block, 1))[: self.beam]:
            chosen = ranked[first : first + block]
            evidence = parent.evidence.copy()
            confidence = parent.confidence.copy()
            evidence[chosen] = np.where(prediction.is_up[chosen], 1, -1)
            confidence[chosen] = prediction.confidence[chosen]
            log_score = parent.log_score + prediction.log_score[chosen].sum()
            yield BeamEntry(evidence, confidence, log_score)

    def guide(self, vertex: LPSolution) -> Brancher | None:
        """The rule for the top `guided_levels` of the solver's tree, if there are any."""
        return _GuidedBranching(self, Query.of(vertex)) if self.guided_levels else None


@dataclass(frozen=True)
class _GuidedBranching:
    """Inside SCIP, a node's bounds are the evidence. It picks the variable and the first child."""

    l2c: L2C
    query: Query

    def score(self, node: Node) -> Floats | None:
        """Each candidate's log score, or None below the guided levels."""
        query = self.query
        snapshot = node.snapshot
        places = snapshot.origins[node.columns]
        if node.depth >= self.l2c.guided_levels or (places < 0).all():
            return None
        is_known = (snapshot.origins >= 0) & query.is_open[snapshot.origins]
        lower, upper = (side[is_known] for side in snapshot.bounds())
        known = snapshot.origins[is_known]
        evidence = np.zeros(len(query.below), np.int8)
        evidence[known] = 1 * (lower > query.below[known]) - (upper <= query.below[known])
        (prediction,) = self.l2c.evaluate(query, [evidence])
        node.up_first = (query.below + prediction.is_up)[places] > node.values
        return np.where(places >= 0, prediction.log_score[places], -np.inf)
