"""A diffusion model of branching scores (Wang et al.): a mean, plus a residual that is generated.

A score is a candidate's share of the best strong-branching product. Tensors are padded to
(nodes, candidates, ...), and `mask` marks the real candidates; one node alone needs none.
"""

import math
from typing import NamedTuple

from resolvent.nn.graph import Tensor, nn, perceptron, torch
from resolvent.nn.scoring import GraphNetwork

RESIDUAL_SCALE = 0.2  # the paper's alpha, which brings residuals near unit variance
_FREQUENCIES = 4


class Context(NamedTuple):
    """What the denoiser is conditioned on, for each candidate."""

    hidden: Tensor
    logits: Tensor  # of being the best
    mean: Tensor  # the expected score
    mask: Tensor | None


class _Attention(nn.Module):
    """Among one node's candidates, in residual style (equation 9)."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.project = nn.Linear(width, 3 * width)

    def forward(self, state: Tensor, mask: Tensor | None) -> Tensor:
        queries, keys, values = self.project(state)[:, None].chunk(3, dim=-1)
        attend = nn.functional.scaled_dot_product_attention
        allowed = None if mask is None else mask[:, None, None]
        return state + attend(queries, keys, values, allowed)[:, 0]


class ScoreDiffusion(GraphNetwork):
    """A graph network for the mean score, and a denoiser for the residual."""

    def __init__(self, columns: int, rows: int, features: int, width: int) -> None:
        super().__init__(columns, rows, features, width)
        self.condense = nn.Linear(width + features, width)
        self.compare = _Attention(width)
        self.adjust = nn.Linear(width, 1)
        self.calibration = nn.Parameter(torch.tensor([0.0, 2.5]))
        self.fuse = nn.Linear(width + 2 + 2 * _FREQUENCIES, width)
        self.attend = _Attention(width)
        self.velocity = nn.Sequential(perceptron(width, width), nn.Linear(width, 1))

    def context(self, encoded: Tensor, mask: Tensor | None = None) -> Context:
        """Compare the encoded candidates with each other, and predict their mean scores."""
        hidden = self.compare(self.condense(encoded).relu(), mask)
        scores = (self.head(encoded) + self.adjust(hidden))[..., 0]
        logits = (scores if mask is None else scores.masked_fill(~mask, -1e4)).log_softmax(-1)
        slope, shift = self.calibration
        return Context(hidden, logits, (slope.exp() * logits + shift).sigmoid(), mask)

    def denoise(self, context: Context, noisy: Tensor, time: Tensor) -> tuple[Tensor, Tensor]:
        """The residual and the noise that `noisy` is made of. `time` is (nodes, 1), up to 1.

        The network gives a mix of the two, from which neither needs a division by almost zero.
        """
        phases = math.pi * time[..., None] * torch.arange(1, _FREQUENCIES + 1, device=time.device)
        clock = torch.cat([phases.sin(), phases.cos()], dim=-1)
        parts = [context.hidden, context.mean.detach()[..., None], noisy[..., None], clock]
        inputs = torch.cat([part.expand(*noisy.shape, -1) for part in parts], dim=-1)
        fused = self.attend(self.fuse(inputs), context.mask)
        velocity = self.velocity(fused)[..., 0]
        signal, noise = _schedule(time)
        return signal * noisy - noise * velocity, noise * noisy + signal * velocity

    def sample(self, context: Context, noise: Tensor) -> Tensor:
        """Scores from pure noise in one step, which consistency training makes possible.

        The context of one node serves any number of rows of noise.
        """
        residual, _ = self.denoise(context, noise, noise.new_ones(1, 1))
        return context.mean + RESIDUAL_SCALE * residual


def noised(residual: Tensor, noise: Tensor, time: Tensor) -> Tensor:
    """The residual at this time of the forward process, which ends in pure noise at 1."""
    signal, strength = _schedule(time)
    return signal * residual + strength * noise


def _schedule(time: Tensor) -> tuple[Tensor, Tensor]:
    return (time * math.pi / 2).cos(), (time * math.pi / 2).sin()
