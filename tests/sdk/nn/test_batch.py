from types import SimpleNamespace

import numpy as np
import pytest
import torch
from scipy.sparse import random_array

from agent_support import untrained
from branching_support import recorded, small_auction
from resolvent.methods.dqn.agent import QAgent
from resolvent.nn.agent import inputs_of
from resolvent.nn.batch import Batch
from resolvent.nn.graph import HalfConvolution

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("error:the brancher failed")]


def test_graphs_in_a_batch_do_not_hear_each_other():
    agent = untrained(QAgent)
    observations = [step.observation for step in recorded(small_auction(1))[0][:4]]
    inputs = inputs_of(observations)
    together = agent.network.scores(agent.network.represent(inputs).columns[inputs.candidates])
    alone = np.concatenate([agent.score_observation(observation) for observation in observations])
    assert together.tolist() == pytest.approx(alone, abs=1e-5)


def graph(rows, columns):
    rng = np.random.default_rng(columns)
    matrix = random_array((rows, columns), density=0.5, format="csr", rng=rng)
    return SimpleNamespace(
        columns=rng.random((columns, 3)), rows=rng.random((rows, 3)), matrix=matrix
    )


def test_the_mean_and_the_softmax_stay_within_each_graph():
    graphs = [graph(3, 5), graph(4, 2)]
    batch = Batch.of(graphs)
    means = np.array([one.columns.mean(axis=0) for one in graphs])
    assert batch.mean(batch.columns).numpy() == pytest.approx(means)
    odds = batch.log_softmax(torch.zeros(4), torch.tensor([0, 1, 4, 6])).exp()
    assert odds.tolist() == pytest.approx([1 / 3, 1 / 3, 1 / 3, 1])


def test_the_sparse_product_has_the_gradient_of_the_dense_one():
    batch = Batch.of([graph(3, 5), graph(4, 2)])
    to_rows, to_columns = batch.edges
    states = batch.columns.requires_grad_()
    sparse = HalfConvolution(3).message_and_aggregate(to_rows, states, to_columns)
    ours, dense = (
        torch.autograd.grad(sums.square().sum(), states)[0]
        for sums in (sparse, to_rows.to_dense() @ states)
    )
    assert ours.any() and torch.allclose(ours, dense)
