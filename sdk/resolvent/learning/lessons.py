"""Strong-branching examples with their graphs, as `imitation` and `generative` learn from them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array
from scipy.special import softmax

from resolvent.arrays import Floats, Ints
from resolvent.branching.features import CANDIDATE_FEATURES
from resolvent.branching.graph import COLUMN_FEATURES, ROW_FEATURES
from resolvent.checkpoints import Arrays
from resolvent.learning.descent import hold_out
from resolvent.learning.samples import collect
from resolvent.learning.workshop import Workshop
from resolvent.networks.batch import Batch
from resolvent.networks.graph import GraphNetwork, Tensor, torch
from resolvent.policy.policy import Policy

SIZES = np.array([COLUMN_FEATURES, ROW_FEATURES, CANDIDATE_FEATURES, 16])
RATE = 4e-3
SAMPLE_SHARE, FIT_SHARE = 0.7, 0.9  # of the time: by when each is done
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
class Lessons:
    examples: Sequence[Example]
    held: Sequence[Example]
    rng: np.random.Generator

    @classmethod
    def collect(cls, workshop: Workshop, base: Policy, deadline: float) -> Self:
        models = collect(workshop, base, None, True, deadline)
        examples = [example for samples in models for example in _examples(samples)]
        return cls(*hold_out(examples), np.random.default_rng(workshop.terms.seed))

    @property
    def most_steps(self) -> int:
        return _MOST_EPOCHS * len(self.examples) // _BATCH + 1

    def draw(self) -> list[Example]:
        return [self.examples[k] for k in self.rng.integers(len(self.examples), size=_BATCH)]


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
        if "data" in sample:
            entries = sample["data"].astype("f4"), sample["indices"], sample["indptr"]
            matrix = csr_array(entries, (len(rows), len(columns)))
        yield Example(columns, rows, matrix, sample["chosen"], sample["features"], sample["scores"])
