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
from resolvent.bounding.lagrangian import Lagrangian, MultiplierGraph, Pace, ascend
from resolvent.methods.multipliers.bounder import CORRECTION, LearnedMultipliers
from resolvent.nn.batch import Batch
from resolvent.nn.deep import DeepNetwork
from resolvent.nn.graph import Tensor
from resolvent.policy.policy import Policy
from resolvent.presolve.standard import standard_form
from resolvent.problem import Problem
from resolvent.training.context import MethodOptions, NothingToLearnError, TrainingContext
from resolvent.training.descent import Learner, descend, seeded

_WIDTH, _ROUNDS = 32, 4
_BATCH, _RATE = 8, 3e-3
_MOST_EPOCHS = 100
_MOST_HELD_OUT = 30
_FIT_SHARE = 0.75
_PACES = list(map(Pace._make, itertools.product((2.0, 0.7, 5.0), (0.002, 0.02, 0.1), (0.5, 0.75))))


class Options(MethodOptions):
    steps: int = Field(default=40, ge=0, le=10_000)


class _Case(NamedTuple):
    relaxation: Lagrangian
    graph: MultiplierGraph
    start: Floats
    bound: float  # at that start
    scale: float  # of its changes


def fit(context: TrainingContext, base: Policy, deadline: float) -> Policy:
    until = time.time() + _FIT_SHARE * (deadline - time.time())
    cases, held = _cases(context.fit), _cases(context.tune[:_MOST_HELD_OUT])
    if len({case.relaxation.name for case in cases + held}) != 1 or not (cases and held):
        raise NothingToLearnError("these models are neither multidimensional knapsacks nor tours")
    graph, rng = cases[0].graph, np.random.default_rng(context.terms.seed)
    sizes = np.array([graph.columns.shape[1], graph.rows.shape[1], 1, _WIDTH, _ROUNDS])
    with seeded(context.terms.seed):
        network, steps = DeepNetwork(*sizes.tolist()), _MOST_EPOCHS * len(cases) // _BATCH + 1
        weights = descend(
            Learner(network, context, "multipliers", None, until, rate=_RATE, most_steps=steps),
            lambda: _loss(network, [cases[k] for k in rng.integers(len(cases), size=_BATCH)]),
            "bound lost against the plain start",
            lambda: float(_loss(network, held)),
        )
    name, steps = cases[0].relaxation.name, context.options.steps
    bounder = LearnedMultipliers(sizes, weights, name, steps, np.array(Pace()))
    return replace(base, bounder=_with_best_pace(bounder, held, deadline))


def _cases(problems: Sequence[Problem]) -> list[_Case]:
    cases = []
    for relaxation in filter(None, map(recognise, map(standard_form, problems))):
        bound, subgradient = relaxation.evaluate(start := relaxation.plain_start())
        if subgradient.any():
            scale = float(abs(subgradient).max())
            cases.append(_Case(relaxation, relaxation.graph(), start, bound, scale))
    return cases


def _loss(network: DeepNetwork, cases: Sequence[_Case]) -> Tensor:
    """Its value is the bound's, and its gradient reaches the network through the subgradient."""
    batch = Batch.of([case.graph for case in cases], network.device)
    changes = CORRECTION * network(batch)[:, 0]
    gain, slopes = 0.0, []
    for case, change in zip(
        cases, np.split(changes.numpy(force=True), batch.starts[1:-1]), strict=True
    ):
        bound, subgradient = case.relaxation.evaluate(case.start + change)
        gain += (bound - case.bound) / case.scale
        slopes.append(subgradient / case.scale)
    return -(gain + batch.put(np.concatenate(slopes)) @ (changes - changes.detach())) / len(cases)


def _with_best_pace(
    bounder: LearnedMultipliers, cases: Sequence[_Case], deadline: float
) -> LearnedMultipliers:
    """By mean rank, so that one slowly converging model does not decide for all."""
    ranks = np.zeros(len(_PACES))
    for case in cases:
        if time.time() < deadline and (advice := bounder.start(case.relaxation)):
            runs = (ascend(case.relaxation, advice[0], bounder.steps, pace) for pace in _PACES)
            ranks += rankdata([max(bound for bound, _ in run) for run in runs])
    return replace(bounder, pace=np.array(_PACES[ranks.argmax()]))
