"""HL-Gauss (Farebrother et al. 2024) on a log2 support, for values that span many magnitudes."""

import math

from resolvent.nn.graph import Tensor, torch

LOWEST = -1
BINS = 18
_SIGMA = 0.75


def centres(like: Tensor) -> Tensor:
    """The log2 value at the centre of each bin, with the type and device of `like`."""
    return torch.arange(LOWEST, LOWEST + BINS, dtype=like.dtype, device=like.device)


def smeared(logs: Tensor) -> Tensor:
    """The mass that a Gaussian around each value puts in each bin, as (..., BINS)."""
    distance = centres(logs) - logs.clamp(LOWEST, LOWEST + BINS - 1)[..., None]
    above, below = (torch.erf((distance + half) / (_SIGMA * math.sqrt(2))) for half in (0.5, -0.5))
    return (above - below) / (above - below).sum(-1, keepdim=True)


def mean_log(logits: Tensor) -> Tensor:
    """A histogram's mean logarithm, which a trace of mass in a far bin hardly moves."""
    return logits.softmax(-1) @ centres(logits)


def cross_entropy(logits: Tensor, logs: Tensor) -> Tensor:
    """The loss of each histogram against its smeared target."""
    return -(smeared(logs) * logits.log_softmax(-1)).sum(-1)
