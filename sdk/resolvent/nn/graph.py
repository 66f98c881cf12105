"""The graph network of Gasse et al. (2019), with each round of messages as one sparse product.

A network on every edge would cost forty times as much for each node.
"""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from resolvent.arrays import Floats, Ints
from resolvent.errors import InputError, needs_extra

with needs_extra("learn", "a graph network"), warnings.catch_warnings():
    warnings.simplefilter("ignore")  # about torch-geometric's own use of torch
    import torch
    from torch import Tensor, nn
    from torch_geometric.nn import MessagePassing
    from torch_geometric.utils import softmax

__all__ = ["Tensor", "nn", "softmax", "torch"]  # so that one place names the missing extra


@contextmanager
def one_thread() -> Iterator[None]:
    """One node's graph is too small to share out, and the user may have asked for one thread."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


@contextmanager
def inference() -> Iterator[None]:
    with torch.inference_mode(), one_thread():
        yield


def check_device(name: str) -> None:
    try:
        torch.zeros(1, device=name).cpu()
    except (RuntimeError, AssertionError, ImportError) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"torch cannot use the device {name!r}: {cause}") from None


class Edges(NamedTuple):
    to_rows: Tensor
    to_columns: Tensor

    @classmethod
    def of(cls, matrix: csr_array, device: torch.device | str = "cpu") -> Self:
        return cls(_sparse(matrix).to(device), _sparse(matrix.T.tocsr()).to(device))


def _sparse(matrix: csr_array) -> Tensor:
    starts, places = (torch.from_numpy(a.astype(np.int32)) for a in (matrix.indptr, matrix.indices))
    entries = torch.from_numpy(matrix.data.astype("f4"))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # that sparse tensors are in beta
        return torch.sparse_csr_tensor(
            starts, places, entries, matrix.shape, check_invariants=False
        )


class _Product(torch.autograd.Function):
    """Torch would transpose the matrix for every gradient, and we have the transpose at hand."""

    @staticmethod
    def forward(context: object, matrix: Tensor, transpose: Tensor, dense: Tensor) -> Tensor:
        context.transpose = transpose  # type: ignore[attr-defined]
        return matrix @ dense

    @staticmethod
    def backward(context: object, gradient: Tensor) -> tuple[None, None, Tensor]:
        return None, None, context.transpose @ gradient  # type: ignore[attr-defined]


class HalfConvolution(MessagePassing):
    """Each target sums its neighbours' messages, weighted by the coefficients between them."""

    def __init__(self, width: int, squash: Callable[[Tensor], Tensor] = torch.asinh) -> None:
        super().__init__(aggr="sum")
        self.squash = squash  # for the sums of very long rows
        self.send = nn.Sequential(nn.Linear(width, width), nn.ReLU(True))
        self.receive = perceptron(2 * width, width)

    def forward(
        self,
        source: Tensor,
        target: Tensor,
        edges: Tensor,
        reverse: Tensor,
        only: Tensor | None = None,
    ) -> Tensor:
        received = self.propagate(edges, x=self.send(source), reverse=reverse)
        if only is not None:
            received, target = received.index_select(0, only), target.index_select(0, only)
        return self.receive(torch.cat([self.squash(received), target], dim=1))

    def message_and_aggregate(self, adj_t: Tensor, x: Tensor, reverse: Tensor) -> Tensor:
        if not x.requires_grad:
            return adj_t @ x
        return _Product.apply(adj_t, reverse, x)  # type: ignore[no-untyped-call]


class Network(nn.Module):
    """Its weights travel and are stored as one plain array."""

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def weights(self) -> Floats:
        return nn.utils.parameters_to_vector(self.parameters()).detach().cpu().numpy()

    def load_weights(self, weights: Floats) -> Self:
        parameters = list(self.parameters())
        pieces = torch.split(torch.tensor(weights), [part.numel() for part in parameters])
        for parameter, piece in zip(parameters, pieces, strict=True):
            parameter.data.copy_(piece.view_as(parameter))
        return self


@dataclass(frozen=True, eq=False, repr=False)
class StoredNetwork:
    """A network as the arrays that a policy file holds."""

    kind: ClassVar[type]
    sizes: Ints  # its arguments
    weights: Floats

    def __post_init__(self) -> None:
        if self.sizes.ndim != 1 or not 0 < self.sizes.min() <= self.sizes.max() <= 1024:
            raise ValueError("the network's sizes are out of range")

    @property
    def network(self) -> Any:
        return _built(self)


@lru_cache(maxsize=8)
def _built(stored: StoredNetwork) -> Network:
    with torch.inference_mode(False), torch.random.fork_rng(devices=[]):
        return stored.kind(*stored.sizes.tolist()).load_weights(stored.weights)


class GraphNetwork(Network):
    """Columns speak to rows, rows answer, and a head scores the chosen columns."""

    def __init__(self, columns: int, rows: int, extras: int, width: int) -> None:
        super().__init__()
        self.embed_columns, self.embed_rows = perceptron(columns, width), perceptron(rows, width)
        self.to_rows, self.to_columns = HalfConvolution(width), HalfConvolution(width)
        self.head = nn.Sequential(perceptron(width + extras, 2 * width), nn.Linear(2 * width, 1))

    def forward(
        self, columns: Tensor, rows: Tensor, edges: Edges, chosen: Tensor, extras: Tensor
    ) -> Tensor:
        return self.head(self.encode(columns, rows, edges, chosen, extras))[:, 0]

    def encode(
        self, columns: Tensor, rows: Tensor, edges: Edges, chosen: Tensor, extras: Tensor
    ) -> Tensor:
        """(chosen, width + extras)"""
        columns, rows = self.embed_columns(columns), self.embed_rows(rows)
        rows = self.to_rows(columns, rows, edges.to_rows, edges.to_columns)
        columns = self.to_columns(rows, columns, edges.to_columns, edges.to_rows, chosen)
        return torch.cat([columns, torch.asinh(extras)], dim=1)


def perceptron(inputs: int, width: int) -> nn.Module:
    return nn.Sequential(
        nn.Linear(inputs, width), nn.ReLU(True), nn.Linear(width, width), nn.ReLU(True)
    )
