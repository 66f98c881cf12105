"""HL-Gauss (Farebrother et al. 2024) on a log2 support, for values that span many magnitudes."""

import math

from resolvent.nn.graph import Tensor, torch

LOWEST, BINS = -1, 18
_SIGMA = 0.75


def centres(like: Tensor) -> Tensor:
    return torch.arange(LOWEST, LOWEST + BINS, dtype=like.dtype, device=like.device)


def smeared(logs: Tensor) -> Tensor:
    """(..., BINS): the mass that a Gaussian around each value puts in each bin."""
    distance = centres(logs) - logs.clamp(LOWEST, LOWEST + BINS - 1)[..., None]
    above, below = (torch.erf((distance + half) / (_SIGMA * math.sqrt(2))) for half in (0.5, -0.5))
    return (above - below) / (above - below).sum(-1, keepdim=True)


def mean_log(logits: Tensor) -> Tensor:
    """The mean is taken of the logarithm, so that a trace of mass in a far bin does no harm."""
    return logits.softmax(-1) @ centres(logits)


def cross_entropy(logits: Tensor, logs: Tensor) -> Tensor:
    return -(smeared(logs) * logits.log_softmax(-1)).sum(-1)
