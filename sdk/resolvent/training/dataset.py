"""Strong-branching examples with their graphs, as `imitation` and `generative` learn from them."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import softmax

from resolvent.arrays import Floats, Ints
from resolvent.branching.features import CANDIDATE_FEATURES
from resolvent.branching.graph import COLUMN_FEATURES, ROW_FEATURES
from resolvent.branching.options import Branching
from resolvent.branching.rules import Brancher
from resolvent.checkpoints import Arrays, graph_matrix
from resolvent.nn.batch import Batch
from resolvent.nn.graph import GraphNetwork, Tensor, torch
from resolvent.policy.policy import Policy
from resolvent.training.branchers import DEPTHS, tune_branching
from resolvent.training.context import TrainingContext
from resolvent.training.descent import hold_out, seeded
from resolvent.training.samples import collect

SIZES = np.array([COLUMN_FEATURES, ROW_FEATURES, CANDIDATE_FEATURES, 16])
RATE = 4e-3
_SAMPLE_SHARE, _FIT_SHARE = 0.7, 0.9  # of the time: by when each is done
_BATCH = 8
_MOST_EPOCHS = 30
_SHARPNESS = 1.5  # near-ties share the label, which is less noisy than the best candidate alone


class Example(NamedTuple):
    columns: Floats
    rows: Floats
    matrix: csr_array
    chosen: Ints
    features: Floats
    scores: Floats


class Encoded(NamedTuple):
    """Each is padded to (examples, candidates, ...)."""

    candidates: Tensor
    mask: Tensor
    labels: Tensor  # the chance of being the best
    shares: Tensor  # of the best product score


@dataclass(frozen=True)
class Dataset:
    examples: Sequence[Example]
    held: Sequence[Example]
    rng: np.random.Generator

    @property
    def most_steps(self) -> int:
        return _MOST_EPOCHS * len(self.examples) // _BATCH + 1

    def draw(self) -> list[Example]:
        return [self.examples[k] for k in self.rng.integers(len(self.examples), size=_BATCH)]


def teach(
    context: TrainingContext,
    base: Policy,
    deadline: float,
    learn: Callable[[Dataset, float], Brancher],
) -> Policy:
    """Collect dataset, let `learn` make a brancher of them by its own deadline, and tune that."""
    began, seconds, seed = time.time(), deadline - time.time(), context.terms.seed
    models = collect(context, base, None, True, began + _SAMPLE_SHARE * seconds)
    examples = [example for samples in models for example in _examples(samples)]
    dataset = Dataset(*hold_out(examples), np.random.default_rng(seed))
    with seeded(seed):
        brancher = learn(dataset, began + _FIT_SHARE * seconds)
    learned = replace(base, brancher=brancher, branching=Branching())
    return tune_branching(context, learned, DEPTHS, deadline)


def encode(network: GraphNetwork, examples: Sequence[Example]) -> Encoded:
    batch = Batch.of(examples, network.device)
    places = [first + e.chosen for first, e in zip(batch.starts, examples, strict=False)]
    chosen, features, labels, shares = (
        batch.put(np.concatenate(parts))
        for parts in (
            places,
            [example.features for example in examples],
            [softmax(_SHARPNESS * example.scores) for example in examples],
            [np.exp(example.scores - example.scores.max()) for example in examples],
        )
    )
    encoded = network.encode(batch.columns, batch.rows, batch.edges, chosen, features)
    counts = list(map(len, places))
    parts = encoded, labels.isfinite(), labels, shares
    pad = torch.nn.utils.rnn.pad_sequence
    return Encoded(*(pad(list(torch.split(part, counts)), batch_first=True) for part in parts))


def _examples(samples: list[Arrays]) -> Iterator[Example]:
    for sample in samples:
        columns, rows = sample["columns"], sample["rows"]
        if "data" in sample:  # else it is that of the sample before
            matrix = graph_matrix(sample)
        yield Example(columns, rows, matrix, sample["chosen"], sample["features"], sample["scores"])
