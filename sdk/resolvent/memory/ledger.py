"""What each solve of a family ran, and how long that took."""

from datetime import datetime
from typing import Self

from pydantic import BaseModel, ConfigDict, Field

from resolvent.memory.signature import Signature
from resolvent.memory.strategy import Strategy

_LOOKS = 3
_LATEST = 200
_EARLIER_WITH_TRIALS = 60


class _Entry(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Timing(_Entry):
    """One run of a strategy."""

    strategy: Strategy
    seconds: float = Field(gt=0)
    finished: bool  # if not, it would have taken longer
    lag: float = Field(default=1.0, ge=1)  # by at least this factor, going by its progress
    met_limit: bool = False  # the user's; then `lag` is a guess at the factor itself


class Solve(_Entry):
    """One call of `solve`. Its first timing gave the answer, and any others were trials."""

    number: int = Field(ge=1)
    model: str
    time: datetime
    seconds: float = Field(ge=0)  # of the whole call, but for storing this
    timings: tuple[Timing, ...]
    is_tight: bool | None = (
        None  # whether the relaxation lay close to the optimum, if that was asked
    )


class Ledger(_Entry):
    """The latest solves of a family, and earlier ones that compared strategies."""

    signature: Signature
    solves: tuple[Solve, ...] = ()
    trials: int = Field(default=0, ge=0)  # ever made

    @property
    def count(self) -> int:
        """How many solves there have ever been."""
        return self.solves[-1].number if self.solves else 0

    @property
    def is_tight(self) -> bool | None:
        """Whether the relaxation lies close to the optimum; None until a few solves have asked."""
        answers = [solve.is_tight for solve in self.solves if solve.is_tight is not None]
        return any(answers) if any(answers) or len(answers) >= _LOOKS else None

    def after(self, solve: Solve, signature: Signature) -> Self:
        """With one more solve, which gets the next number."""
        solves = (*self.solves, solve.model_copy(update={"number": self.count + 1}))
        earlier = [old for old in solves[:-_LATEST] if len(old.timings) > 1]
        return type(self)(
            signature=signature,
            solves=(*earlier[:1], *earlier[1:][-_EARLIER_WITH_TRIALS:], *solves[-_LATEST:]),
            trials=self.trials + max(0, len(solve.timings) - 1),
        )
