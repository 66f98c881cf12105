"""The extension point for branching, and the rules that need no graph network."""

from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

import numpy as np

from resolvent.arrays import Floats
from resolvent.branching.node import Node
from resolvent.branching.probing import product_score


class Brancher(Protocol):
    """A rule that chooses the variable to branch on."""

    def score(self, node: Node) -> Floats | None:
        """A score for each candidate, or None to leave this node to the solver's own rule.

        The highest score is branched on. Where probabilities are needed, scores count as logits.
        """


@runtime_checkable
class Attaching(Protocol):
    """A brancher that must prepare SCIP."""

    def attach(self, model: Any) -> None:
        """Give SCIP a brancher's own plug-ins or settings, before the solve."""


@runtime_checkable
class Planning(Protocol):
    """A brancher that can search before it chooses."""

    def plan(self, *arguments: Any, **options: Any) -> Any:
        """Look ahead, as often as `Branching.simulations` says."""


@dataclass(frozen=True)
class Random:
    """Branches on a candidate drawn at random."""

    def score(self, node: Node) -> Floats:
        """A random number for each candidate."""
        return node.rng.random(len(node.values))


@dataclass(frozen=True)
class Pseudocost:
    """Branches by the gains that earlier branchings lead SCIP to expect."""

    def score(self, node: Node) -> Floats:
        """The product score of each candidate's expected gains."""
        return product_score(node.expected_gains)


@dataclass(frozen=True)
class Strong:
    """Full strong branching without side effects, so that its trees owe nothing to them."""

    def score(self, node: Node) -> Floats:
        """The product score of each candidate's true gains."""
        return product_score(node.probe(np.arange(len(node.values))))
