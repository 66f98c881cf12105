"""`generative`: diffusion over branching scores, then consistency training (Wang et al.)."""

import time
from collections.abc import Callable, Sequence
from functools import partial

from resolvent.arrays import Floats
from resolvent.branching.imitator import Generator
from resolvent.learning.descent import Learner, descend, seeded
from resolvent.learning.lessons import RATE, SIZES, Example, Lessons, encode, teach
from resolvent.learning.workshop import Workshop
from resolvent.networks.diffusion import RESIDUAL_SCALE, Context, ScoreDiffusion, noised
from resolvent.networks.graph import Tensor, nn, torch
from resolvent.policy.policy import Policy

_FINE_TUNING = 0.2  # of the time, the steps and the learning rate

Errors = Callable[[ScoreDiffusion, Context, Tensor], Tensor]
"""One for each candidate, from the true residuals."""


def fit(workshop: Workshop, base: Policy, deadline: float) -> Policy:
    return teach(workshop, base, deadline, partial(_learn, workshop, base))


def _learn(workshop: Workshop, base: Policy, lessons: Lessons, until: float) -> Generator:
    network = ScoreDiffusion(*SIZES.tolist())

    def phase(name: str, errors: Errors, share: float, until: float) -> Floats:
        key, steps = (base.fingerprint, name), share * lessons.most_steps
        learner = Learner(
            network, workshop, "generative", key, until, rate=share * RATE, most_steps=steps
        )

        def measure() -> float:
            with seeded(0):  # the same noise at every review
                return float(_loss(network, lessons.held, errors))

        return descend(learner, lambda: _loss(network, lessons.draw(), errors), name, measure)

    pause = until - _FINE_TUNING * (until - time.time())
    network.load_weights(phase("diffusion loss", _diffusion, 1.0, pause))
    return Generator(SIZES, phase("consistency loss", _consistency, _FINE_TUNING, until))


def _loss(network: ScoreDiffusion, examples: Sequence[Example], errors: Errors) -> Tensor:
    """Equations 15 and 18. The mean also learns the best choice, which squares hardly teach."""
    candidates, mask, labels, shares = encode(network, examples)
    context = network.context(candidates, mask)
    residual = (shares - context.mean) / RESIDUAL_SCALE
    summed = residual**2 + errors(network, context, residual.detach())
    return summed[mask].mean() - (labels * context.logits).sum(-1).mean()


def _diffusion(network: ScoreDiffusion, context: Context, residual: Tensor) -> Tensor:
    noise, time = torch.randn_like(residual), torch.rand_like(residual[:, :1])
    seen_residual, seen_noise = network.denoise(context, noised(residual, noise, time), time)
    return (seen_noise - noise) ** 2 + (seen_residual - residual) ** 2


def _consistency(network: ScoreDiffusion, context: Context, residual: Tensor) -> Tensor:
    """Equation 17: a very noisy state must lead to the same scores as a nearly clean one."""

    def seen(time: Tensor) -> Tensor:
        return network.denoise(context, noised(residual, torch.randn_like(residual), time), time)[0]

    early, late = torch.rand(2, len(residual), 1, device=residual.device) / 2
    with torch.no_grad():
        target = seen(early)
    # The early half keeps its denoising loss, or both would settle on a constant.
    errors = nn.functional.huber_loss(seen(1 - late), target, reduction="none")
    return errors + (seen(early) - residual) ** 2
