"""`imitation`: a graph network that learns strong branching's choice."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import softmax

from resolvent.arrays import Floats, Ints
from resolvent.branching.effort import Branching
from resolvent.branching.features import CANDIDATE_FEATURES
from resolvent.branching.graph import COLUMN_FEATURES, ROW_FEATURES
from resolvent.branching.imitator import Imitator
from resolvent.learning.descent import Learner, descend, seeded
from resolvent.learning.ranker import DEPTHS, tune_effort
from resolvent.learning.samples import collect
from resolvent.learning.store import Arrays
from resolvent.learning.workshop import Workshop
from resolvent.networks.batch import Batch
from resolvent.networks.graph import GraphNetwork, Tensor
from resolvent.policy.policy import Policy

_WIDTH = 16
_BATCH = 8
_RATE = 4e-3
_MOST_EPOCHS = 30
_HELD_OUT, _MOST_HELD_OUT = 0.08, 200  # examples of the last models, to choose the weights by
_SHARPNESS = 1.5  # near-ties share the label, which is less noisy than the best candidate alone
_SAMPLE_SHARE, _FIT_SHARE = 0.6, 0.9


class Example(NamedTuple):
    columns: Floats
    rows: Floats
    matrix: csr_array
    chosen: Ints
    features: Floats
    label: Floats


def fit(workshop: Workshop, base: Policy, deadline: float) -> Policy:
    began, seconds = time.time(), deadline - time.time()
    models = collect(workshop, base, None, True, began + _SAMPLE_SHARE * seconds)
    examples = [example for samples in models for example in _examples(samples)]
    held = examples[-min(_MOST_HELD_OUT, 1 + round(_HELD_OUT * len(examples))) :]
    examples, rng = examples[: -len(held)] or held, np.random.default_rng(workshop.terms.seed)
    sizes = np.array([COLUMN_FEATURES, ROW_FEATURES, CANDIDATE_FEATURES, _WIDTH])
    with seeded(workshop.terms.seed):
        network, steps = GraphNetwork(*sizes.tolist()), _MOST_EPOCHS * len(examples) // _BATCH + 1
        until = began + _FIT_SHARE * seconds
        learner = Learner(
            network, workshop, "imitation", base.fingerprint, until, rate=_RATE, most_steps=steps
        )

        def batch_loss() -> Tensor:
            drawn = rng.integers(len(examples), size=_BATCH)
            return _loss(network, [examples[k] for k in drawn], workshop.device)

        def measure() -> float:
            return float(_loss(network, held, workshop.device))

        weights = descend(learner, batch_loss, "cross-entropy", measure)
    learned = replace(base, brancher=Imitator(sizes, weights), branching=Branching())
    return tune_effort(workshop, learned, DEPTHS, deadline)


def _examples(samples: list[Arrays]) -> Iterator[Example]:
    for sample in samples:
        columns, rows, label = sample["columns"], sample["rows"], sample["scores"]
        if "data" in sample:
            entries = sample["data"].astype("f4"), sample["indices"], sample["indptr"]
            matrix = csr_array(entries, (len(rows), len(columns)))
        label = softmax(_SHARPNESS * label)
        yield Example(columns, rows, matrix, sample["chosen"], sample["features"], label)


def _loss(network: GraphNetwork, examples: Sequence[Example], device: str) -> Tensor:
    batch = Batch.of(examples, device)
    places = [first + e.chosen for first, e in zip(batch.starts, examples, strict=False)]
    chosen, features, labels = (
        batch.put(np.concatenate(parts))
        for parts in (places, [e.features for e in examples], [e.label for e in examples])
    )
    scores = network(batch.columns, batch.rows, batch.edges, chosen, features)
    return -labels @ batch.log_softmax(scores, chosen) / len(examples)
