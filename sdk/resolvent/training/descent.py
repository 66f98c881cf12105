"""Gradient descent for every torch method: the schedule, checkpoints, and the best weights."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

import numpy as np

from resolvent.arrays import Floats
from resolvent.checkpoints import digest
from resolvent.nn.graph import Network, one_thread, torch
from resolvent.training.context import TrainingContext

_EVALUATIONS = 12
_WARM_UP_STEPS = 20
_LEAST_RATE = 0.02  # of the first
_LONGEST_GRADIENT = 5.0
_MOMENTS = ("exp_avg", "exp_avg_sq")
_HELD_OUT = 0.08
_MOST_HELD_OUT = 200

Example = TypeVar("Example")


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Seed torch for building and training a network, and leave the user's own seed as it was."""
    with torch.random.fork_rng(devices=[]), one_thread():
        torch.default_generator.manual_seed(seed)
        yield


def hold_out(examples: Sequence[Example]) -> tuple[Sequence[Example], Sequence[Example]]:
    """Split examples into those to learn from and the last few, to choose the weights by."""
    count = min(_MOST_HELD_OUT, 1 + round(_HELD_OUT * len(examples)))
    return examples[:-count] or examples, examples[-count:]


class Learner:
    """A network in training. It resumes from its last checkpoint, if the same run made one.

    `key` names whatever else the run depends on, such as the policy that it adds to.
    """

    def __init__(
        self,
        network: Network,
        context: TrainingContext,
        part: str,
        key: object,
        deadline: float,
        *,
        rate: float,
        most_steps: float = math.inf,
        weight_decay: float = 0.05,
    ) -> None:
        self.network = network.to(context.device)
        self.steps = 0
        self._best: Floats | None = None
        self._context = context
        self._part = part
        self._rate = rate
        self._most_steps = most_steps
        self._optimiser = torch.optim.AdamW(
            network.parameters(), rate, weight_decay=weight_decay, fused=True
        )
        self._key = digest("learner", part, key, [model.fingerprint for model in context.fit])
        self._began = time.time()
        self._seconds = max(deadline - time.time(), 1e-9)
        self._curve: list[tuple[float, int, float]] = []  # seconds, steps, value
        self._resume()

    @property
    def done(self) -> float:
        """The share of the time or of the steps that is spent, whichever is larger."""
        return max(self.steps / self._most_steps, (time.time() - self._began) / self._seconds)

    @property
    def best_weights(self) -> Floats:
        """The weights with the best held-out measure, or the present ones if none has one."""
        return self.network.weights() if self._best is None else self._best

    def step(self, loss: torch.Tensor) -> None:
        """Update the weights once. The learning rate falls to almost nothing by the end."""
        self.steps += 1
        share = min(self.steps / _WARM_UP_STEPS, max(1 - self.done, _LEAST_RATE))
        self._optimiser.param_groups[0]["lr"] = self._rate * share
        self._optimiser.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        length = torch.nn.utils.clip_grad_norm_(self.network.parameters(), _LONGEST_GRADIENT)
        if length.isfinite():
            self._optimiser.step()

    def record(self, metric: str, value: float, weights: Floats | None = None) -> None:
        """Record a held-out measure, of which less is better, and write a checkpoint.

        The measure is that of `weights`, by default the present ones.
        """
        if math.isfinite(value):
            if all(value <= earlier for *_, earlier in self._curve):
                self._best = self.network.weights() if weights is None else weights
            self._curve.append((time.time() - self._began, self.steps, value))
            self._checkpoint(metric)
            self._context.plotter(self._part)(metric, *self._curve[-1])

    def _checkpoint(self, metric: str) -> None:
        arrays = {
            "weights": self.network.weights(),
            "best": self.best_weights,
            "metric": np.array(metric),
            "curve": np.array(self._curve),
        }
        for k, state in self._optimiser.state_dict()["state"].items():
            arrays |= {f"{k}.{name}": value.cpu().numpy() for name, value in state.items()}
        self._context.store.put(self._key, arrays)

    def _resume(self) -> None:
        stored = self._context.store.get(self._key)
        if stored is None:
            return
        self.network.load_weights(stored["weights"])
        self._best = stored["best"]
        for seconds, steps, value in stored["curve"].tolist():
            self._curve.append((seconds, int(steps), value))
            self._context.plotter(self._part)(str(stored["metric"]), *self._curve[-1])
        self.steps = int(steps)
        self._began = self._began - seconds
        state = {
            k: {name: torch.from_numpy(stored[f"{k}.{name}"]) for name in ("step", *_MOMENTS)}
            for k, _ in enumerate(self.network.parameters())
            if f"{k}.step" in stored
        }
        self._optimiser.load_state_dict(self._optimiser.state_dict() | {"state": state})


def descend(
    learner: Learner,
    batch_loss: Callable[[], torch.Tensor],
    metric: str,
    measure: Callable[[], float],
) -> Floats:
    """The weights that `measure` found best, after learning from fixed examples until done."""
    while True:
        evaluate_at = min(1.0, learner.done + 1 / _EVALUATIONS)
        learner.step(batch_loss())
        while learner.done < evaluate_at:
            learner.step(batch_loss())
        with torch.no_grad():
            learner.record(metric, measure())
        if learner.done >= 1:
            return learner.best_weights
