"""The extension point for branching, and the rules that need no graph network."""

from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

import numpy as np

from resolvent.arrays import Floats
from resolvent.branching.node import Node, product_score


class Brancher(Protocol):
    def score(self, node: Node) -> Floats | None:
        """A score for each candidate, or None to leave this node to the solver's own rule.

        The highest score is branched on. Where probabilities are needed, scores count as logits.
        """


@runtime_checkable
class Attaching(Protocol):
    def attach(self, model: Any) -> None:
        """Give SCIP a brancher's own plug-ins or settings, before the solve."""


@runtime_checkable
class Planning(Protocol):
    def plan(self, *arguments: Any, **options: Any) -> Any:
        """Look ahead, as often as `Branching.simulations` says."""


@dataclass(frozen=True)
class Random:
    def score(self, node: Node) -> Floats:
        return node.rng.random(len(node.values))


@dataclass(frozen=True)
class Pseudocost:
    def score(self, node: Node) -> Floats:
        return product_score(node.expected_gains)


@dataclass(frozen=True)
class Strong:
    """Full strong branching without side effects, so that its trees owe nothing to them."""

    def score(self, node: Node) -> Floats:
        return product_score(node.probe(np.arange(len(node.values))))
