"""Several graphs side by side, as one graph with a block-diagonal matrix.

torch-geometric's own batches hold lists of edges. Making one, and then the sparse matrices,
takes over five times as long as joining the matrices directly.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol, Self

import numpy as np
import numpy.typing as npt
from scipy.sparse import csr_array

from resolvent.arrays import Floats, Ints
from resolvent.nn.graph import Edges, Tensor, global_add_pool, softmax, torch


class Graph(Protocol):
    """A bipartite graph of columns and rows."""

    @property
    def columns(self) -> Floats:
        """The columns' features."""

    @property
    def rows(self) -> Floats:
        """The rows' features."""

    @property
    def matrix(self) -> csr_array:
        """The coefficients, as (rows, columns)."""


class Batch(NamedTuple):
    """The features and edges of several graphs, as tensors."""

    columns: Tensor
    rows: Tensor
    edges: Edges
    column_owner: Tensor  # the graph that each column belongs to
    starts: Ints  # (graphs + 1,): where each graph's columns begin
    widths: Tensor  # (graphs, 1): how many columns each has

    @classmethod
    def of(cls, graphs: Sequence[Graph], device: torch.device | str = "cpu") -> Self:
        """Join graphs, in their order."""
        matrices = [graph.matrix for graph in graphs]
        widths = np.array([matrix.shape[1] for matrix in matrices])
        starts = np.concatenate([[0], widths.cumsum()])
        numbers = np.arange(len(graphs))
        return cls(
            tensor(np.concatenate([graph.columns for graph in graphs]), device),
            tensor(np.concatenate([graph.rows for graph in graphs]), device),
            Edges.of(_block_diagonal(matrices, starts), device),
            tensor(numbers.repeat(widths), device),
            starts,
            tensor(widths[:, None].astype("f4"), device),
        )

    @property
    def graph_count(self) -> int:
        """The number of graphs."""
        return len(self.starts) - 1

    def put(self, array: npt.ArrayLike) -> Tensor:
        """An array as a tensor on the batch's device."""
        return tensor(np.asarray(array), self.columns.device)

    def mean(self, of_columns: Tensor) -> Tensor:
        """The mean over each graph's columns, as (graphs, features)."""
        # global_mean_pool would count the columns again at every call.
        return global_add_pool(of_columns, self.column_owner, self.graph_count) / self.widths

    def log_softmax(self, scores: Tensor, columns: Tensor) -> Tensor:
        """The log-softmax of these columns' scores, within each graph."""
        odds = softmax(scores, self.column_owner[columns], num_nodes=self.graph_count)
        return (odds + 1e-12).log()


def tensor(array: npt.NDArray[Any], device: torch.device | str) -> Tensor:
    """An array as a tensor on a device, with floats in single precision."""
    values = torch.from_numpy(np.ascontiguousarray(array)).to(device)
    return values.float() if values.is_floating_point() else values


def _block_diagonal(matrices: Sequence[csr_array], starts: Ints) -> csr_array:
    """SciPy's own goes through coordinates, and takes ten times as long."""
    if len(matrices) == 1:
        return matrices[0]
    entries = np.cumsum([0, *(len(matrix.data) for matrix in matrices)])
    ends = [matrix.indptr[1:] + first for matrix, first in zip(matrices, entries, strict=False)]
    places = [matrix.indices + first for matrix, first in zip(matrices, starts, strict=False)]
    data = np.concatenate([m.data for m in matrices])
    indptr = np.concatenate([[0], *ends])
    return csr_array((data, np.concatenate(places), indptr), (len(indptr) - 1, starts[-1]))
