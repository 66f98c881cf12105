"""What a policy remembers of its training."""

from typing import Self

from pydantic import BaseModel, ConfigDict

from resolvent.pairing import Gain


class Trial(BaseModel):
    """One part, timed on held-out models against the policy as it stood without that part."""

    model_config = ConfigDict(frozen=True)

    part: str
    kept: bool
    speed_up: float | None = None
    interval: tuple[float, float] | None = None  # 95%
    models: int = 0
    note: str = ""

    @classmethod
    def of(cls, part: str, kept: bool, gain: Gain, note: str = "") -> Self:
        """From the paired timings of a race."""
        measured = {"speed_up": gain.speed_up, "interval": gain.interval, "models": gain.pairs}
        return cls.model_validate({"part": part, "kept": kept, "note": note} | measured)

    def __str__(self) -> str:
        verdict = f"{self.part}: {'kept' if self.kept else 'dropped'}"
        if self.speed_up:
            interval = " ({:.2f} to {:.2f})".format(*self.interval) if self.interval else ""
            verdict += f", {self.speed_up:.2f}x{interval} on {self.models} held-out models"
        return verdict + (f" ({self.note})" if self.note else "")


class CurvePoint(BaseModel):
    """A measure of a network during its training. Less is better."""

    model_config = ConfigDict(frozen=True)

    part: str
    metric: str
    seconds: float
    steps: int
    value: float

    def __str__(self) -> str:
        return f"{self.part}: {self.metric} {self.value:.4g} after {self.steps} steps"


class History(BaseModel):
    """What a policy was trained on, and what each part measured."""

    model_config = ConfigDict(frozen=True)

    method: str
    models: int
    trained_on: str = ""  # the first and last model, and their sizes
    traits: tuple[tuple[float, float], ...] = ()  # the range of each, over the models
    gap: float
    seconds: float
    trials: tuple[Trial, ...]
    curve: tuple[CurvePoint, ...] = ()

    def __str__(self) -> str:
        head = f"{self.method}, trained on {self.models} models in {self.seconds:.0f} s"
        return "\n  ".join([head, *map(str, self.trials)])
