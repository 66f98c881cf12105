"""`multipliers`: a network learns Lagrangian multipliers from the bound's own subgradient.

It needs no labels and no solver (Cappart, CP 2024; Parjadis et al. 2024).
"""

import itertools
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from pydantic import Field
from scipy.stats import rankdata

from resolvent.arrays import Floats
from resolvent.bounding.bounder import recognise
from resolvent.bounding.lagrangian import Lagrangian, MultiplierGraph, StepSchedule, ascend
from resolvent.methods.multipliers.bounder import CORRECTION, LearnedMultipliers
from resolvent.nn.batch import Batch
from resolvent.nn.deep import DeepNetwork
from resolvent.nn.graph import Tensor
from resolvent.policy.policy import Policy
from resolvent.presolve.standard import standard_form
from resolvent.problem import Problem
from resolvent.training.context import MethodOptions, NothingToLearnError, TrainingContext
from resolvent.training.descent import Learner, descend, seeded

_WIDTH = 32
_ROUNDS = 4
_BATCH = 8
_RATE = 3e-3
_MOST_EPOCHS = 100
_MOST_HELD_OUT = 30
_FIT_SHARE = 0.75
_SCHEDULES = [
    StepSchedule(first, last, momentum)
    for first, last, momentum in itertools.product((2.0, 0.7, 5.0), (0.002, 0.02, 0.1), (0.5, 0.75))
]


class Options(MethodOptions):
    """The options of `multipliers`: the subgradient steps after the prediction."""

    steps: int = Field(default=40, ge=0, le=10_000)


class _Example(NamedTuple):
    relaxation: Lagrangian
    graph: MultiplierGraph
    start: Floats
    bound: float  # at that start
    scale: float  # of its changes


def fit(context: TrainingContext, base: Policy, deadline: float) -> Policy:
    """The base with a bounder trained for the models' kind of relaxation."""
    until = time.time() + _FIT_SHARE * (deadline - time.time())
    examples = _examples(context.fit)
    held_out = _examples(context.tune[:_MOST_HELD_OUT])
    kinds = {example.relaxation.name for example in examples + held_out}
    if len(kinds) != 1 or not (examples and held_out):
        raise NothingToLearnError("these models are neither multidimensional knapsacks nor tours")
    graph = examples[0].graph
    rng = np.random.default_rng(context.solve_options.seed)
    sizes = np.array([graph.columns.shape[1], graph.rows.shape[1], 1, _WIDTH, _ROUNDS])
    with seeded(context.solve_options.seed):
        network = DeepNetwork(*sizes.tolist())
        steps = _MOST_EPOCHS * len(examples) // _BATCH + 1
        weights = descend(
            Learner(network, context, "multipliers", None, until, rate=_RATE, most_steps=steps),
            lambda: _loss(network, [examples[k] for k in rng.integers(len(examples), size=_BATCH)]),
            "bound lost against the plain start",
            lambda: float(_loss(network, held_out)),
        )
    name = examples[0].relaxation.name
    steps = context.options.steps
    bounder = LearnedMultipliers(sizes, weights, name, steps, np.array(StepSchedule()))
    return replace(base, bounder=_with_best_schedule(bounder, held_out, deadline))


def _examples(problems: Sequence[Problem]) -> list[_Example]:
    examples = []
    for relaxation in filter(None, map(recognise, map(standard_form, problems))):
        start = relaxation.plain_start()
        bound, subgradient = relaxation.evaluate(start)
        if subgradient.any():
            scale = float(abs(subgradient).max())
            examples.append(_Example(relaxation, relaxation.graph(), start, bound, scale))
    return examples


def _loss(network: DeepNetwork, examples: Sequence[_Example]) -> Tensor:
    """The mean bound lost against the plain start, with the subgradient as its gradient."""
    batch = Batch.of([example.graph for example in examples], network.device)
    changes = CORRECTION * network(batch)[:, 0]
    gain = 0.0
    slopes = []
    of_each = np.split(changes.numpy(force=True), batch.starts[1:-1])
    for example, change in zip(examples, of_each, strict=True):
        bound, subgradient = example.relaxation.evaluate(example.start + change)
        gain += (bound - example.bound) / example.scale
        slopes.append(subgradient / example.scale)
    zero_with_gradient = batch.put(np.concatenate(slopes)) @ (changes - changes.detach())
    return -(gain + zero_with_gradient) / len(examples)


def _with_best_schedule(
    bounder: LearnedMultipliers, examples: Sequence[_Example], deadline: float
) -> LearnedMultipliers:
    """The bounder with the step schedule that ends at the highest bounds.

    It goes by mean rank, so that one slowly converging model does not decide for all.
    """
    ranks = np.zeros(len(_SCHEDULES))
    for example in examples:
        if time.time() < deadline and (advice := bounder.start(example.relaxation)):
            runs = (
                ascend(example.relaxation, advice[0], bounder.steps, each) for each in _SCHEDULES
            )
            ranks += rankdata([max(bound for bound, _ in run) for run in runs])
    return replace(bounder, pace=np.array(_SCHEDULES[ranks.argmax()]))
