"""Branching examples: nodes met while solving, with a teacher's scores for the candidates."""

import time
from dataclasses import dataclass, field, replace

import numpy as np

from resolvent.arrays import Floats
from resolvent.branching.node import Node
from resolvent.branching.options import Branching
from resolvent.branching.probing import product_score
from resolvent.branching.rules import Brancher, Pseudocost
from resolvent.checkpoints import Arrays, matrix_arrays
from resolvent.pipeline import solve
from resolvent.policy.policy import Policy
from resolvent.problem import Problem
from resolvent.solvers import get_backend
from resolvent.solvers.protocol import Capability
from resolvent.training.context import NothingToLearnError, SolveOptions, TrainingContext

_PER_MODEL = 40
_SHALLOW = 3  # the first levels shape the whole tree, so they are sampled more often
_CHANCE_SHALLOW = 0.6
_CHANCE_DEEP = 0.15
_TRIES_WITHOUT_BRANCHING = 8


def check_can_branch(context: TrainingContext) -> None:
    """End a method that trains a brancher if the solver cannot use one."""
    if Capability.BRANCHING not in get_backend(context.solve_options.solver).capabilities:
        raise NothingToLearnError(f"{context.solve_options.solver} has no branching hook")


def collect(
    context: TrainingContext,
    base: Policy,
    teacher: Brancher | None,
    with_graph: bool,
    deadline: float,
) -> list[list[Arrays]]:
    """Solve the models and return each one's samples, scored by `teacher` or strong branching."""
    check_can_branch(context)
    patience = (deadline - time.time()) * context.workers / min(len(context.fit), 10)
    task = _Collector(replace(base, brancher=None), teacher, with_graph, patience)
    key = (
        "samples",
        replace(base, brancher=teacher, branching=Branching()).fingerprint,
        with_graph,
    )
    found = {}
    for index, arrays in context.run("sampling", key, task, context.fit, deadline):
        found[index] = _unpacked(arrays)
        if len(found) >= _TRIES_WITHOUT_BRANCHING and not any(found.values()):
            break
    if not any(found.values()):
        reason = "these models never branch" if found else "no model was solved within the budget"
        raise NothingToLearnError(reason)
    return [found[index] for index in sorted(found) if found[index]]


@dataclass(frozen=True)
class _Collector:
    policy: Policy
    teacher: Brancher | None
    with_graph: bool
    patience: float

    def __call__(
        self, problem: Problem, solve_options: SolveOptions, deadline: float
    ) -> Arrays | None:
        sampler = _Sampler(self.teacher, self.with_graph)
        policy = replace(self.policy, brancher=sampler, branching=Branching())
        limit = min(self.patience, solve_options.seconds(deadline))
        result = solve(
            problem,
            solve_options.solver,
            policy,
            solve_options.gap,
            limit,
            seed=solve_options.seed + int(problem.fingerprint[:4], 16),
            stop=lambda: len(sampler.samples) >= _PER_MODEL,
        )
        if not sampler.samples and result.stop_reason == "time_limit":
            return None
        # How many more it took before it heard the stop depends on the machine.
        samples = enumerate(sampler.samples[:_PER_MODEL])
        return {f"{k}.{name}": array for k, sample in samples for name, array in sample.items()}


@dataclass
class _Sampler:
    """Follows pseudocosts, which is cheap and strays enough to meet varied nodes."""

    teacher: Brancher | None
    with_graph: bool
    samples: list[Arrays] = field(default_factory=list)
    _matrix: object = None

    def score(self, node: Node) -> Floats | None:
        chance = _CHANCE_SHALLOW if node.depth <= _SHALLOW else _CHANCE_DEEP
        if len(node.values) < 2 or (self.samples and node.rng.random() > chance):
            return Pseudocost().score(node)
        sample: Arrays = {"features": node.features}
        if self.with_graph:
            graph = node.graph
            sample |= {"columns": graph.columns, "rows": graph.rows, "chosen": node.columns}
            if graph.matrix is not self._matrix:  # else the sample before has it
                self._matrix = graph.matrix
                sample |= matrix_arrays(graph.matrix)
        scores = self.teacher.score(node) if self.teacher else _strong_scores(node, self.with_graph)
        if scores is not None:
            self.samples.append(sample | {"scores": np.asarray(scores, float)})
        return scores


def _strong_scores(node: Node, thorough: bool) -> Floats:
    """Of very many candidates, the promising ones and some at random; the others get -inf."""
    most = 150 if thorough else 40
    ranked = np.argsort(-Pseudocost().score(node))
    probed = np.r_[ranked[: most // 2], node.rng.permutation(ranked[most // 2 :])[: most // 2]]
    scores = np.full(len(ranked), -np.inf)
    scores[probed] = product_score(node.probe(probed))
    return scores


def _unpacked(arrays: Arrays) -> list[Arrays]:
    samples: dict[str, Arrays] = {}
    for key, array in arrays.items():
        number, name = key.split(".")
        samples.setdefault(number, {})[name] = array
    return list(samples.values())
