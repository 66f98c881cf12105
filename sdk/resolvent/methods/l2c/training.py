"""`l2c`: learn which values keep the optimum, and which simplify most (Malhotra et al.)."""

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple, Self

import numpy as np
from pydantic import Field
from scipy.special import softmax

from resolvent.arrays import Bools, Floats, Ints
from resolvent.branching.graph import ROW_FEATURES
from resolvent.checkpoints import Arrays, graph_matrix
from resolvent.heuristics.ladder import Ladder
from resolvent.methods.l2c.conditioner import L2C
from resolvent.methods.l2c.labels import Labeller
from resolvent.methods.l2c.query import QUERY_FEATURES, Query
from resolvent.nn.batch import Batch
from resolvent.nn.deep import DeepNetwork
from resolvent.nn.graph import Tensor, nn
from resolvent.policy.policy import Policy
from resolvent.training.context import MethodOptions, NothingToLearnError, TrainingContext
from resolvent.training.descent import Learner, descend, hold_out, seeded
from resolvent.training.labels import USUAL_LADDER, label_all
from resolvent.training.tuning import Choices, tune

_SIZES = np.array([QUERY_FEATURES, ROW_FEATURES, 3, 16, 4])
_LABEL_SHARE = 0.6
_FIT_SHARE = 0.85
_BATCH = 2
_RATE = 5e-3
_MOST_EPOCHS = 200
_RANKING_WEIGHT = 0.1
_RANKED_SHARE = 0.3  # of the batches
_WIDE_GAP = 0.02
_MOSTLY = 0.8  # of the labels are proven, or nothing is tuned

# Far from the LP's bound, cuts close nothing, and the solver must search conditioned problems.
_FAR = Ladder(cut_rounds=0, dives=1, free_share=0.2, spacing=1, reach=1e9, searches=0, windows=8)


class Options(MethodOptions):
    """The options of `l2c`. Training tunes `beam` and `guided_levels` unless they are set."""

    threshold: float = Field(default=0.9, ge=0.5, le=1)
    beam: int = Field(default=2, ge=1, le=32)
    guided_levels: int = Field(default=3, ge=0, le=1000)


class _Example(NamedTuple):
    query: Query
    solution: Floats  # squashed
    signs: Ints  # its evidence
    decided: Bools
    candidates: Ints
    ranking: Floats  # of the candidates: the chance of leaving the least effort

    @classmethod
    def of(cls, labels: Arrays) -> Self:
        parts: dict[str, Any] = {"matrix": graph_matrix(labels), **labels}
        query = Query(**{name: parts[name] for name in Query._fields})
        signs = np.where(labels["solution"] > query.below, 1, -1) * query.is_open
        efforts = labels["efforts"] - labels["efforts"].mean(axis=0)
        standardised = efforts / (efforts.std(axis=0) + 0.01)
        ranking = softmax(-standardised.mean(axis=1))
        solution = 2 * np.tanh(labels["solution"])
        return cls(query, solution, signs, labels["decided"], labels["candidates"], ranking)


def fit(context: TrainingContext, base: Policy, deadline: float) -> Policy:
    """The base with a trained `L2C` conditioner, and a ladder that suits it."""
    began = time.time()
    seconds = deadline - time.time()
    labels = label_all(context, "efforts", Labeller, began + _LABEL_SHARE * seconds)
    examples, held_out = hold_out(list(map(_Example.of, labels)))
    sizes = {len(example.solution) for example in examples}
    is_alike = len(sizes) == 1 and len(examples) > 1
    total = sum(example.solution for example in examples) if is_alike else np.zeros(0)
    means = np.asarray(total) / len(examples)
    rng = np.random.default_rng(context.solve_options.seed)

    def batch_loss() -> Tensor:
        drawn = [examples[k] for k in rng.integers(len(examples), size=_BATCH)]
        # An example's own solution must not show in the means that it is given.
        others = [(total - e.solution) / (len(examples) - 1) if is_alike else means for e in drawn]
        return _loss(network, drawn, others, rng)

    def measure() -> float:
        repeated = 4 * [*held_out]  # each time with other evidence
        return float(_loss(network, repeated, len(repeated) * [means], np.random.default_rng(0)))

    with seeded(context.solve_options.seed):
        network = DeepNetwork(*_SIZES.tolist())
        until = began + _FIT_SHARE * seconds
        steps = _MOST_EPOCHS * len(examples) // _BATCH
        learner = Learner(network, context, "l2c", None, until, rate=_RATE, most_steps=steps)
        weights = descend(learner, batch_loss, "cross-entropy", measure)
    is_far = np.median([label["root_gap"] for label in labels]) > _WIDE_GAP
    l2c = L2C(_SIZES, weights, means, **dict(context.options))
    is_provable = np.mean([label["is_proven"] for label in labels]) > _MOSTLY
    base = replace(base, ladder=_FAR if is_far else USUAL_LADDER)
    return _tuned(context, base, l2c, bool(is_provable), deadline)


def _loss(
    network: DeepNetwork,
    examples: Sequence[_Example],
    means: Sequence[Floats],
    rng: np.random.Generator,
) -> Tensor:
    """The cross-entropy of both heads.

    Each example is seen with some of its solution as evidence. The first sometimes ranks too.
    """
    masks = [rng.random(len(example.signs)) < rng.random() ** 2 for example in examples]
    ranks = rng.random() < _RANKED_SHARE
    if ranks:
        masks[0] = examples[0].decided
    views = zip(examples, masks, means, strict=True)
    graphs = [example.query.given(example.signs * mask, mean) for example, mask, mean in views]
    batch = Batch.of(graphs, network.device)
    outputs = network(batch)
    signs = np.concatenate([example.signs for example in examples])
    asked = np.flatnonzero((signs != 0) & ~np.concatenate(masks))
    margins = outputs[batch.put(asked), 0] * batch.put(signs[asked])
    loss = nn.functional.softplus(-margins).sum() / max(len(asked), 1)
    if ranks:
        candidates = examples[0].candidates
        scores = outputs[batch.put(candidates), batch.put(1 + (signs[candidates] > 0))]
        loss = loss - _RANKING_WEIGHT * batch.put(examples[0].ranking) @ scores.log_softmax(0)
    return loss


def _tuned(
    context: TrainingContext, base: Policy, l2c: L2C, is_provable: bool, deadline: float
) -> Policy:
    """The policy with the fastest ladder, and the fastest of the options that were left open."""
    alternatives: Choices = {"beam": (1, 4), "guided_levels": (0, 8)}
    of_part = {
        name: (getattr(l2c, name), *([] if name in context.options.model_fields_set else values))
        for name, values in alternatives.items()
    }
    alternatives = {"cut_rounds": (0, 2), "searches": (0, 1), "windows": (0, 8)}
    of_ladder = {
        name: (getattr(base.ladder, name), *values) for name, values in alternatives.items()
    }

    def build(values: dict[str, Any]) -> Policy:
        effort = {"confidence": l2c.threshold} | {name: values[name] for name in of_ladder}
        conditioner = replace(l2c, **{name: values[name] for name in of_part})
        return replace(base, conditioner=conditioner, ladder=base.ladder.model_copy(update=effort))

    choices = {name: tuple(dict.fromkeys(both)) for name, both in (of_part | of_ladder).items()}
    usual = build({name: values[0] for name, values in choices.items()})
    cheapest = {name: min(values) for name, values in of_part.items()}
    if not is_provable:  # a search by solving time would see nothing but time limits
        return usual
    try:
        return tune(context, usual, choices, build, [cheapest], deadline)
    except NothingToLearnError:
        return usual
