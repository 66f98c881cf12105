"""`flow-ipm`, `flow-ot` and `flow-admm`: one network and one loop, on three kinds of path."""

import time
from collections.abc import Sequence
from functools import partial
from typing import Literal, NamedTuple

import numpy as np
from pydantic import Field as Setting

from resolvent.arrays import Floats
from resolvent.lp.scaling import Scaled
from resolvent.methods.flow.network import FieldNetwork
from resolvent.methods.flow.paths import KNOTS, Tracer, between
from resolvent.methods.flow.pdhg import FEATURES, MOVES, Probe
from resolvent.methods.flow.start import HOPS, MOST_STEPS, Field, Flow
from resolvent.nn.batch import tensor
from resolvent.nn.graph import Tensor, inference, nn
from resolvent.policy.policy import Policy
from resolvent.presolve.standard import standard_form
from resolvent.problem import Problem
from resolvent.training.context import MethodOptions, NothingToLearnError, TrainingContext
from resolvent.training.descent import Learner, descend, seeded
from resolvent.training.starts import with_start

# Width, blocks and decoder blocks; and the learning rate.
PRESETS = {"small": ((32, 2, 1), 5e-3), "thesis": ((256, 8, 3), 3e-4)}
_TRACING_SHARE = 0.25
_BATCH_NODES = 1200
_WALKS = 12  # under way at once, so that one step's examples are unlike the last one's
_REVIEWED = 24
_METRIC = "residual"
_LINEAR_LOSS_FROM = 0.3  # optima are not unique, so some targets are out of any network's reach

_Traced = list[tuple[Problem, Floats]]


class Options(MethodOptions):
    preset: Literal["small", "thesis"] = "small"
    epochs: int = Setting(default=100, ge=1)  # unless the budget ends first
    probe: int = Setting(default=64, ge=1, le=MOST_STEPS)  # PDHG steps for each look
    steps: int | None = Setting(default=HOPS, ge=1, le=MOST_STEPS)  # None: adaptively
    until: float = Setting(default=1.0, gt=0, le=1)
    damping: float = Setting(default=0.4, ge=0.01, le=1)  # on `flow-ipm` paths


class _Example(NamedTuple):
    problem: Problem  # scaled
    path: Floats  # (KNOTS, variables + rows)


class _Walk:
    """A batch of LPs that follows the field as it is, so that it learns to undo its own drift."""

    def __init__(self, examples: Sequence[_Example], network: FieldNetwork, probe: int) -> None:
        halves = [np.split(path, [problem.shape[1]], axis=1) for problem, path in examples]
        self.path = np.hstack([half[side] for side in (0, 1) for half in halves])
        self.probe = Probe([example.problem for example in examples], probe)
        self.field = Field(network, self.probe)
        self.state, self.hops = self.path[0].astype(float), 0

    def loss(self, rng: np.random.Generator) -> Tensor:
        """Of the next hop, which it also takes."""
        self.hops += 1
        clock = min(1.0, (self.hops + rng.uniform(-0.9, 1.0)) / HOPS)
        move, sizes = self.field.in_units(self.state, clock)
        wanted = (between(self.path, clock * (len(KNOTS) - 1)) - self.state) / sizes
        self.state = self.state + move.detach().cpu().numpy() * sizes
        target = tensor(wanted, self.field.device)
        return nn.functional.smooth_l1_loss(move, target, beta=_LINEAR_LOSS_FROM)

    def unrest(self) -> float:
        """How far a probe still moves from the walk's end, which is zero at any optimum."""
        end = self.probe.settle(self.field.follow(self.state, HOPS))
        return float(np.sqrt(self.probe.look(end).sizes).mean() ** 2)


def _fit(path: str, context: TrainingContext, base: Policy, deadline: float) -> Policy:
    options: Options = context.options
    traced, reviewed = _trace(context, Tracer(path, options.damping), deadline)
    if not traced:
        raise NothingToLearnError("no relaxation was solved within the budget")
    balance = _balance(_examples(traced, 1.0))
    examples, held_out = _examples(traced, balance), _examples(reviewed, balance)
    count = int(np.clip(_BATCH_NODES // examples[0].path.shape[1] + 1, 1, len(examples)))
    (shape, rate), rng = PRESETS[options.preset], np.random.default_rng(context.terms.seed)
    sizes, walks = np.array([FEATURES, MOVES, *shape]), dict[int, _Walk]()

    def batch_loss() -> Tensor:
        k = int(rng.integers(_WALKS))
        if k not in walks or walks[k].hops == HOPS:
            batch = [examples[i] for i in rng.choice(len(examples), count, replace=False)]
            walks[k] = _Walk(batch, network, options.probe)
        return walks[k].loss(rng)

    def unrest() -> float:
        return _Walk(held_out, network, options.probe).unrest()

    with seeded(context.terms.seed):
        network, most = FieldNetwork(*sizes.tolist()), options.epochs * HOPS * len(examples) / count
        learner = Learner(
            network, context, f"flow-{path}", options, deadline, rate=rate, most_steps=most
        )
        if not learner.steps:  # what training has to beat
            with inference():
                learner.review(_METRIC, unrest())
        weights = descend(learner, batch_loss, _METRIC, unrest)
    settings = (path, options.probe, balance, options.steps or 0, options.until)
    return with_start(base, Flow(sizes, weights, *map(np.array, settings)), context)


fit_ipm, fit_ot, fit_admm = (partial(_fit, path) for path in ("ipm", "ot", "admm"))


def _trace(context: TrainingContext, tracer: Tracer, deadline: float) -> tuple[_Traced, _Traced]:
    """Paths to fit and to review. Their share of the time counts from the first one found."""
    fit, tune = context.fit, context.tune[:_REVIEWED]
    turns = [*range(len(fit)), *(4 * k + 0.5 for k in range(len(tune)))]
    order, problems = np.argsort(turns).tolist(), [*fit, *tune]
    queue, paths, until = [problems[k] for k in order], dict[int, Floats](), deadline

    def wanted() -> bool:
        return time.time() < until

    for k, done in context.run("paths", tracer, tracer, queue, deadline, wanted):
        if done:
            paths[order[k]] = done["path"]
            until = min(until, time.time() + _TRACING_SHARE * (deadline - time.time()))
    traced = [(standard_form(problems[k]), paths[k]) for k in sorted(paths)]
    count = sum(k < len(fit) for k in paths)
    return traced[:count] or traced, traced[count:] or traced[:1]


def _examples(traced: _Traced, balance: float) -> list[_Example]:
    scaled = ((Scaled.of(problem, balance), path) for problem, path in traced)
    return [_Example(s.problem, path / np.concatenate(s.units, dtype="f4")) for s, path in scaled]


def _balance(examples: list[_Example]) -> float:
    """PDHG is fastest when the values and the duals have as far to go."""
    ways = (np.split(path[-1], [problem.shape[1]]) for problem, path in examples)
    values, duals = np.median([[np.linalg.norm(half) for half in way] for way in ways], axis=0)
    return float(duals / values) if values and duals else 1.0
