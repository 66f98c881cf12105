"""`flow-ipm`, `flow-ot` and `flow-admm`: one network and one loop, on three kinds of path."""

import time
from collections.abc import Sequence
from functools import partial
from typing import Literal, NamedTuple

import numpy as np
from pydantic import Field

from resolvent.arrays import Floats
from resolvent.lp.scaling import Scaled
from resolvent.methods.flow.network import FieldNetwork
from resolvent.methods.flow.paths import KNOTS, Tracer, between
from resolvent.methods.flow.pdhg import FEATURES, MOVES, PDHG
from resolvent.methods.flow.start import HOPS, MOST_STEPS, Flow, VectorField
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
_ROLLOUTS = 12  # under way at once, so that one step's examples are unlike the last one's
_REVIEWED = 24
_METRIC = "residual"
_LINEAR_LOSS_FROM = 0.3  # optima are not unique, so some targets are out of any network's reach

_Traced = list[tuple[Problem, Floats]]


class Options(MethodOptions):
    """The options of the three flow methods."""

    preset: Literal["small", "thesis"] = "small"
    epochs: int = Field(default=100, ge=1)  # unless the budget ends first
    probe: int = Field(default=64, ge=1, le=MOST_STEPS)  # the steps in each run of PDHG
    steps: int | None = Field(default=HOPS, ge=1, le=MOST_STEPS)  # None: adaptively
    until: float = Field(default=1.0, gt=0, le=1)
    damping: float = Field(default=0.4, ge=0.01, le=1)  # on `flow-ipm` paths


class _Example(NamedTuple):
    problem: Problem  # scaled
    path: Floats  # (KNOTS, variables + rows)


class _Rollout:
    """A batch of LPs that follows the field as it is, so that it learns to undo its own drift."""

    def __init__(self, examples: Sequence[_Example], network: FieldNetwork, probe: int) -> None:
        halves = [np.split(path, [problem.shape[1]], axis=1) for problem, path in examples]
        self.path = np.hstack([half[side] for side in (0, 1) for half in halves])
        self.pdhg = PDHG([example.problem for example in examples], probe)
        self.field = VectorField(network, self.pdhg)
        self.state = self.path[0].astype(float)
        self.hops = 0

    def loss(self, rng: np.random.Generator) -> Tensor:
        """Take the next hop, and return its loss."""
        self.hops += 1
        clock = min(1.0, (self.hops + rng.uniform(-0.9, 1.0)) / HOPS)
        move, sizes = self.field.relative_move(self.state, clock)
        wanted = (between(self.path, clock * (len(KNOTS) - 1)) - self.state) / sizes
        self.state = self.state + move.detach().cpu().numpy() * sizes
        target = tensor(wanted, self.field.device)
        return nn.functional.smooth_l1_loss(move, target, beta=_LINEAR_LOSS_FROM)

    def residual(self) -> float:
        """How far PDHG still moves from the rollout's end, which is zero at any optimum."""
        end = self.pdhg.run(self.field.follow(self.state, HOPS))
        moves = self.pdhg.features(end).sizes
        return float(np.sqrt(moves).mean() ** 2)


def _fit(path: str, context: TrainingContext, base: Policy, deadline: float) -> Policy:
    """The base with a flow trained on this kind of path as its LP start."""
    options: Options = context.options
    traced, reviewed = _trace(context, Tracer(path, options.damping), deadline)
    if not traced:
        raise NothingToLearnError("no relaxation was solved within the budget")
    balance = _balance(_examples(traced, 1.0))
    examples = _examples(traced, balance)
    held_out = _examples(reviewed, balance)
    nodes = examples[0].path.shape[1]
    count = int(np.clip(_BATCH_NODES // nodes + 1, 1, len(examples)))
    shape, rate = PRESETS[options.preset]
    rng = np.random.default_rng(context.solve_options.seed)
    sizes = np.array([FEATURES, MOVES, *shape])
    rollouts = dict[int, _Rollout]()

    def batch_loss() -> Tensor:
        k = int(rng.integers(_ROLLOUTS))
        if k not in rollouts or rollouts[k].hops == HOPS:
            batch = [examples[i] for i in rng.choice(len(examples), count, replace=False)]
            rollouts[k] = _Rollout(batch, network, options.probe)
        return rollouts[k].loss(rng)

    def residual() -> float:
        return _Rollout(held_out, network, options.probe).residual()

    with seeded(context.solve_options.seed):
        network = FieldNetwork(*sizes.tolist())
        most = options.epochs * HOPS * len(examples) / count
        learner = Learner(
            network, context, f"flow-{path}", options, deadline, rate=rate, most_steps=most
        )
        if not learner.steps:  # what training has to beat
            with inference():
                learner.record(_METRIC, residual())
        weights = descend(learner, batch_loss, _METRIC, residual)
    settings = (path, options.probe, balance, options.steps or 0, options.until)
    return with_start(base, Flow(sizes, weights, *map(np.array, settings)), context)


fit_ipm = partial(_fit, "ipm")
fit_ot = partial(_fit, "ot")
fit_admm = partial(_fit, "admm")


def _trace(context: TrainingContext, tracer: Tracer, deadline: float) -> tuple[_Traced, _Traced]:
    """Paths to fit and to review. Their share of the time counts from the first one found."""
    fit = context.fit
    tune = context.tune[:_REVIEWED]
    # One model to review is traced after every four to fit.
    turns = [*range(len(fit)), *(4 * k + 0.5 for k in range(len(tune)))]
    order = np.argsort(turns).tolist()
    problems = [*fit, *tune]
    queue = [problems[k] for k in order]
    paths = dict[int, Floats]()
    until = deadline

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
    """The usual ratio of the optimal duals' norm to the values'.

    PDHG is fastest when the values and the duals have as far to go.
    """
    optima = (np.split(path[-1], [problem.shape[1]]) for problem, path in examples)
    norms = [[np.linalg.norm(half) for half in optimum] for optimum in optima]
    values, duals = np.median(norms, axis=0)
    return float(duals / values) if values and duals else 1.0
