"""Message passing on a bipartite graph, and how a network is stored and run.

Each pass is one sparse product. A network on every edge, as in Gasse et al. (2019), would cost
forty times as much for each node.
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
    from torch_geometric.nn import MessagePassing, global_add_pool
    from torch_geometric.utils import softmax, to_dense_batch

# Others import these from here, so that one place names the missing extra.
__all__ = ["Tensor", "global_add_pool", "nn", "softmax", "to_dense_batch", "torch"]


@contextmanager
def one_thread() -> Iterator[None]:
    """Keep torch to one thread.

    One node's graph is too small to share out, and the user may have asked for one thread.
    """
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


@contextmanager
def inference() -> Iterator[None]:
    """Run networks without gradients, on one thread."""
    with torch.inference_mode(), one_thread():
        yield


def check_device(name: str) -> None:
    """Refuse a device that torch cannot use."""
    try:
        torch.zeros(1, device=name).cpu()
    except (RuntimeError, AssertionError, ImportError) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"torch cannot use the device {name!r}: {cause}") from None


class Edges(NamedTuple):
    """The matrix and its transpose as sparse tensors, one for each way that messages go."""

    to_rows: Tensor
    to_columns: Tensor

    @classmethod
    def of(cls, matrix: csr_array, device: torch.device | str = "cpu") -> Self:
        """The edges of a (rows, columns) matrix."""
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
        """New states for the targets, or `only` for some. `reverse` is the transpose of `edges`."""
        received = self.propagate(edges, x=self.send(source), reverse=reverse)
        if only is not None:
            received = received.index_select(0, only)
            target = target.index_select(0, only)
        return self.receive(torch.cat([self.squash(received), target], dim=1))

    def message_and_aggregate(self, adj_t: Tensor, x: Tensor, reverse: Tensor) -> Tensor:
        """The sum of each target's messages. torch-geometric calls this."""
        if not x.requires_grad:
            return adj_t @ x
        return _Product.apply(adj_t, reverse, x)  # type: ignore[no-untyped-call]


class Network(nn.Module):
    """A module whose weights travel and are stored as one plain array.

    They stand in the order in which the layers are made, so that order is part of the format.
    """

    @property
    def device(self) -> torch.device:
        """Where its weights are."""
        return next(self.parameters()).device

    def weights(self) -> Floats:
        """All its parameters, as one array."""
        return nn.utils.parameters_to_vector(self.parameters()).detach().cpu().numpy()

    def load_weights(self, weights: Floats) -> Self:
        """Set its parameters from an array that `weights` gave."""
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
        """The torch module, built on first use."""
        return _built(self)


@lru_cache(maxsize=8)
def _built(stored: StoredNetwork) -> Network:
    with torch.inference_mode(False), torch.random.fork_rng(devices=[]):
        return stored.kind(*stored.sizes.tolist()).load_weights(stored.weights)


def perceptron(inputs: int, width: int) -> nn.Module:
    """Two linear layers of this width, each followed by a ReLU."""
    return nn.Sequential(
        nn.Linear(inputs, width), nn.ReLU(True), nn.Linear(width, width), nn.ReLU(True)
    )
