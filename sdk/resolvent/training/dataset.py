"""Strong-branching examples with their graphs, for a graph network to imitate."""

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
from resolvent.nn.graph import Tensor, to_dense_batch, torch
from resolvent.nn.scoring import GraphNetwork
from resolvent.policy.policy import Policy
from resolvent.training.branchers import DEPTHS, tune_branching
from resolvent.training.context import TrainingContext
from resolvent.training.descent import hold_out, seeded
from resolvent.training.samples import collect

SIZES = np.array([COLUMN_FEATURES, ROW_FEATURES, CANDIDATE_FEATURES, 16])
RATE = 4e-3
_SAMPLE_SHARE = 0.7  # of the time: by when sampling is done
_FIT_SHARE = 0.9  # and by when the fit is
_BATCH = 8
_MOST_EPOCHS = 30
_SHARPNESS = 1.5  # near-ties share the label, which is less noisy than the best candidate alone


class Example(NamedTuple):
    """A node's graph, with its candidates' features and strong-branching scores."""

    columns: Floats
    rows: Floats
    matrix: csr_array
    chosen: Ints  # the candidates' places among the columns
    features: Floats
    scores: Floats


class Encoded(NamedTuple):
    """A batch's embeddings and labels, each padded to (examples, candidates, ...)."""

    candidates: Tensor
    mask: Tensor
    labels: Tensor  # the chance of being the best
    shares: Tensor  # of the best product score


@dataclass(frozen=True)
class Dataset:
    """The examples to learn from, and those that are held out."""

    examples: Sequence[Example]
    held: Sequence[Example]
    rng: np.random.Generator

    @property
    def most_steps(self) -> int:
        """The number of updates after which more epochs would only overfit."""
        return _MOST_EPOCHS * len(self.examples) // _BATCH + 1

    def draw(self) -> list[Example]:
        """A batch of examples, drawn at random."""
        return [self.examples[k] for k in self.rng.integers(len(self.examples), size=_BATCH)]


def imitate(
    context: TrainingContext,
    base: Policy,
    deadline: float,
    learn: Callable[[Dataset, float], Brancher],
) -> Policy:
    """Collect a dataset, let `learn` fit a brancher by its own deadline, and tune that."""
    began = time.time()
    seconds = deadline - time.time()
    seed = context.solve_options.seed
    models = collect(context, base, None, True, began + _SAMPLE_SHARE * seconds)
    examples = [example for samples in models for example in _examples(samples)]
    dataset = Dataset(*hold_out(examples), np.random.default_rng(seed))
    with seeded(seed):
        brancher = learn(dataset, began + _FIT_SHARE * seconds)
    learned = replace(base, brancher=brancher, branching=Branching())
    return tune_branching(context, learned, DEPTHS, deadline)


def encode(network: GraphNetwork, examples: Sequence[Example]) -> Encoded:
    """Run the network's encoder on a batch of examples, and make their labels."""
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
    owners = batch.column_owner[chosen]
    rows = torch.column_stack([encoded, labels, shares])
    padded, mask = to_dense_batch(rows, owners, batch_size=len(examples))
    return Encoded(padded[..., :-2], mask, *padded[..., -2:].detach().unbind(-1))


def _examples(samples: list[Arrays]) -> Iterator[Example]:
    for sample in samples:
        columns = sample["columns"]
        rows = sample["rows"]
        if "data" in sample:  # else it is that of the sample before
            matrix = graph_matrix(sample)
        yield Example(columns, rows, matrix, sample["chosen"], sample["features"], sample["scores"])
