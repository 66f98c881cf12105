"""`generative`: diffusion over branching scores, then consistency training (Wang et al.)."""

import time
from collections.abc import Callable, Sequence
from functools import partial

from resolvent.arrays import Floats
from resolvent.methods.generative.brancher import Generator
from resolvent.methods.generative.network import RESIDUAL_SCALE, Context, ScoreDiffusion, noised
from resolvent.nn.graph import Tensor, nn, torch
from resolvent.policy.policy import Policy
from resolvent.training.context import TrainingContext
from resolvent.training.dataset import RATE, SIZES, Dataset, Example, encode, imitate
from resolvent.training.descent import Learner, descend, seeded

_FINE_TUNING = 0.2  # of the time, the steps and the learning rate

Errors = Callable[[ScoreDiffusion, Context, Tensor], Tensor]
"""Gives an error for each candidate, from the true residuals."""


def fit(context: TrainingContext, base: Policy, deadline: float) -> Policy:
    """Train a diffusion model of branching scores, and return `base` with it as the brancher."""
    return imitate(context, base, deadline, partial(_learn, context, base))


def _learn(context: TrainingContext, base: Policy, dataset: Dataset, until: float) -> Generator:
    network = ScoreDiffusion(*SIZES.tolist())

    def phase(name: str, errors: Errors, share: float, until: float) -> Floats:
        key = (base.fingerprint, name)
        steps = share * dataset.most_steps
        learner = Learner(
            network, context, "generative", key, until, rate=share * RATE, most_steps=steps
        )

        def measure() -> float:
            with seeded(0):  # the same noise at every evaluation
                return float(_loss(network, dataset.held, errors))

        return descend(learner, lambda: _loss(network, dataset.draw(), errors), name, measure)

    pause = until - _FINE_TUNING * (until - time.time())
    network.load_weights(phase("diffusion loss", _diffusion, 1.0, pause))
    return Generator(SIZES, phase("consistency loss", _consistency, _FINE_TUNING, until))


def _loss(network: ScoreDiffusion, examples: Sequence[Example], errors: Errors) -> Tensor:
    """Equations 15 and 18. The mean also learns the best choice, which squares hardly imitate."""
    candidates, mask, labels, shares = encode(network, examples)
    encoded = network.context(candidates, mask)
    residual = (shares - encoded.mean) / RESIDUAL_SCALE
    summed = residual**2 + errors(network, encoded, residual.detach())
    return summed[mask].mean() - (labels * encoded.logits).sum(-1).mean()


def _diffusion(network: ScoreDiffusion, encoded: Context, residual: Tensor) -> Tensor:
    noise = torch.randn_like(residual)
    time = torch.rand_like(residual[:, :1])
    seen_residual, seen_noise = network.denoise(encoded, noised(residual, noise, time), time)
    return (seen_noise - noise) ** 2 + (seen_residual - residual) ** 2


def _consistency(network: ScoreDiffusion, encoded: Context, residual: Tensor) -> Tensor:
    """Equation 17: a very noisy state must lead to the same scores as a nearly clean one."""

    def seen(time: Tensor) -> Tensor:
        return network.denoise(encoded, noised(residual, torch.randn_like(residual), time), time)[0]

    early, late = torch.rand(2, len(residual), 1, device=residual.device) / 2
    with torch.no_grad():
        target = seen(early)
    # The early half keeps its denoising loss, or both would settle on a constant.
    errors = nn.functional.huber_loss(seen(1 - late), target, reduction="none")
    return errors + (seen(early) - residual) ** 2
