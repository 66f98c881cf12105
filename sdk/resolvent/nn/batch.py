"""Several graphs side by side, as one graph with a block-diagonal matrix."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol, Self

import numpy as np
import numpy.typing as npt
from scipy.sparse import csr_array

from resolvent.arrays import Floats, Ints
from resolvent.nn.graph import Edges, Tensor, softmax, torch


class Graph(Protocol):
    @property
    def columns(self) -> Floats: ...
    @property
    def rows(self) -> Floats: ...
    @property
    def matrix(self) -> csr_array: ...


class Batch(NamedTuple):
    columns: Tensor
    rows: Tensor
    edges: Edges
    column_owner: Tensor  # the graph that each column belongs to
    starts: Ints  # (graphs + 1,): where each graph's columns begin
    widths: Tensor  # (graphs, 1)

    @classmethod
    def of(cls, graphs: Sequence[Graph], device: torch.device | str = "cpu") -> Self:
        matrices = [graph.matrix for graph in graphs]
        widths = np.array([matrix.shape[1] for matrix in matrices])
        starts, numbers = np.concatenate([[0], widths.cumsum()]), np.arange(len(graphs))
        return cls(
            tensor(np.concatenate([graph.columns for graph in graphs]), device),
            tensor(np.concatenate([graph.rows for graph in graphs]), device),
            Edges.of(_block_diagonal(matrices, starts), device),
            tensor(numbers.repeat(widths), device),
            starts,
            tensor(widths[:, None].astype("f4"), device),
        )

    def put(self, array: npt.ArrayLike) -> Tensor:
        """An array as a tensor on the batch's device."""
        return tensor(np.asarray(array), self.columns.device)

    def total(self, of_columns: Tensor) -> Tensor:
        """(graphs, features): the sum over each graph's columns."""
        sums = of_columns.new_zeros(len(self.widths), of_columns.shape[1])
        return sums.index_add(0, self.column_owner, of_columns)

    def mean(self, of_columns: Tensor) -> Tensor:
        return self.total(of_columns) / self.widths

    def log_softmax(self, scores: Tensor, columns: Tensor) -> Tensor:
        """Of these columns' scores, within each graph."""
        odds = softmax(scores, self.column_owner[columns], num_nodes=len(self.widths))
        return (odds + 1e-12).log()


def tensor(array: npt.NDArray[Any], device: torch.device | str) -> Tensor:
    values = torch.from_numpy(np.ascontiguousarray(array)).to(device)
    return values.float() if values.is_floating_point() else values


def _block_diagonal(matrices: Sequence[csr_array], starts: Ints) -> csr_array:
    """SciPy's own goes through coordinates, and takes ten times as long."""
    if len(matrices) == 1:
        return matrices[0]
    entries = np.cumsum([0, *(len(matrix.data) for matrix in matrices)])
    ends = [matrix.indptr[1:] + first for matrix, first in zip(matrices, entries, strict=False)]
    places = [matrix.indices + first for matrix, first in zip(matrices, starts, strict=False)]
    data, indptr = np.concatenate([m.data for m in matrices]), np.concatenate([[0], *ends])
    return csr_array((data, np.concatenate(places), indptr), (len(indptr) - 1, starts[-1]))
