"""How closely a brancher follows strong branching, measured apart from any timed run."""

from dataclasses import dataclass, field, replace

import numpy as np
from pydantic import BaseModel, ConfigDict
from scipy.special import logsumexp

from resolvent.arrays import Floats
from resolvent.branching.node import Node
from resolvent.branching.rules import Brancher, Strong
from resolvent.pipeline import solve
from resolvent.policy.policy import Policy
from resolvent.problem import Problem
from resolvent.result import StopReason

_NODES = 10
_CHANCE = 0.2
_SECONDS = 20.0


class Agreement(BaseModel):
    """Means over sampled nodes of the brancher's own trees."""

    model_config = ConfigDict(frozen=True)

    nodes: int
    top_1: float  # how often its choice has the best strong-branching score
    score_ratio: float  # its choice's score, as a share of the best
    cross_entropy: float  # of the best candidates, with its scores as logits

    @classmethod
    def pooled(cls, parts: list["Agreement"]) -> "Agreement | None":
        """The mean over all their nodes; None if there are none."""
        if not parts:
            return None
        rows = [(part.top_1, part.score_ratio, part.cross_entropy) for part in parts]
        counts = [part.nodes for part in parts]
        top_1, ratio, entropy = np.average(rows, axis=0, weights=counts)
        return cls(nodes=sum(counts), top_1=top_1, score_ratio=ratio, cross_entropy=entropy)


def measure_agreement(
    problem: Problem, solver: str, policy: Policy, gap: float, seed: int
) -> Agreement | None:
    """Solve once more, and judge the policy's brancher at a few nodes. None without one."""
    if policy.brancher is None:
        return None
    judge = _Judge(policy.brancher)
    judged = replace(policy, brancher=judge)
    result = solve(
        problem, solver, judged, gap, _SECONDS, seed=seed, stop=lambda: len(judge.marks) >= _NODES
    )
    if result.stop_reason is StopReason.INTERRUPTED:
        raise KeyboardInterrupt
    return Agreement.pooled(judge.marks[:_NODES])


@dataclass
class _Judge:
    brancher: Brancher
    marks: list[Agreement] = field(default_factory=list)

    def score(self, node: Node) -> Floats | None:
        scores = self.brancher.score(node)
        if scores is not None and len(scores) > 1 and node.rng.random() < _CHANCE:
            strong = Strong().score(node)
            logits = np.maximum(scores, np.max(scores) - 50.0)
            is_best = strong >= strong.max() - 1e-9
            choice = logits.argmax()
            mark = Agreement(
                nodes=1,
                top_1=float(is_best[choice]),
                score_ratio=np.exp(strong[choice] - strong.max()),
                cross_entropy=logsumexp(logits) - logsumexp(logits[is_best]),
            )
            self.marks.append(mark)
        return scores
