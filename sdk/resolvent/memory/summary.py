"""What a memory holds, what it uses, and what that has saved."""

from dataclasses import dataclass
from datetime import datetime
from statistics import geometric_mean
from typing import Self

import numpy as np

from resolvent.memory.ledger import Ledger, Solve
from resolvent.memory.selection import Estimates, available, leader_of
from resolvent.memory.strategy import Strategy
from resolvent.solvers import SOLVERS

_RECENT = 10


@dataclass(frozen=True)
class PastSolve:
    """One call of `solve`."""

    number: int
    model: str
    time: datetime
    seconds: float  # with its trials
    strategy: str | None  # that gave the answer; None if the solve was stopped
    trials: int
    stock_seconds: float | None  # if a stock solver finished this model


@dataclass(frozen=True)
class FamilySummary:
    """One family of models in a memory."""

    number: int
    variables: int  # of its latest model, in standard form
    rows: int
    solves: int
    models: int  # that are kept for training
    trials: int
    strategy: str | None  # that the next solve will use
    parts: tuple[str, ...]
    recent_seconds: float  # the geometric mean of the last ten solves
    speed_up: float | None  # of `strategy` over the first solve's, estimated from the trials
    seconds_saved: float | None  # over `history`, likewise, less what the trials took
    history: tuple[PastSolve, ...]

    @classmethod
    def of(cls, number: int, ledger: Ledger, models: int) -> Self:
        """From a family's ledger."""
        solves = available(ledger.solves, list(SOLVERS))
        leader = leader_of(solves, [solves[0].timings[0].strategy.solver]) if solves else None
        speed_up, saved = _gains(solves, leader) if leader and ledger.trials else (None, None)
        usable = {solve.number: solve for solve in solves}
        recent = [max(solve.seconds, 1e-6) for solve in ledger.solves[-_RECENT:]]
        return cls(
            number=number,
            variables=ledger.signature.variables,
            rows=ledger.signature.rows,
            solves=ledger.count,
            models=models,
            trials=ledger.trials,
            strategy=leader and str(leader),
            parts=tuple(leader.parts()) if leader else (),
            recent_seconds=geometric_mean(recent or [1e-6]),
            speed_up=speed_up,
            seconds_saved=saved,
            history=tuple(_past(solve, usable.get(solve.number)) for solve in ledger.solves),
        )

    def __str__(self) -> str:
        latest = f", the latest {self.history[-1].model}" if self.history else ""
        lines = {
            "holds": f"{self.solves} solves and {self.models} models{latest}",
            "uses": f"{self.strategy or 'nothing yet'}, after {self.trials} trials",
            "takes": f"{self.recent_seconds:.3g} s a solve of late",
        }
        if self.speed_up is not None and self.seconds_saved is not None:
            verb = "saved" if self.seconds_saved >= 0 else "cost"
            lines["gains"] = (
                f"about {self.speed_up:.1f}x over {self.history[0].strategy}; with its trials, "
                f"it has {verb} about {abs(self.seconds_saved):.3g} s"
            )
        head = f"family {self.number}: {self.variables:,} variables, {self.rows:,} rows"
        return "\n".join([head, *(f"  {label:<7}{text}" for label, text in lines.items())])


@dataclass(frozen=True)
class MemorySummary:
    """A memory's size, and each of its families."""

    path: str
    size_mb: float
    limit_mb: float
    families: tuple[FamilySummary, ...]

    def __str__(self) -> str:
        head = f"{self.path}: {self.size_mb:.1f} of {self.limit_mb:g} MB"
        return "\n".join([head, *map(str, self.families or ["no solves yet"])])


def _gains(solves: list[Solve], leader: Strategy) -> tuple[float, float]:
    """The leader's speed-up over the first strategy, and the seconds that all solves have saved."""
    used = [solve.timings[0].strategy for solve in solves]
    means = Estimates(solves, [leader, *used]).means
    gains = np.exp(np.clip(means[1] - means, -20, 20))
    spent = sum(timing.seconds for solve in solves for timing in solve.timings)
    return float(gains[0]), float(gains[1:] @ [s.timings[0].seconds for s in solves]) - spent


def _past(solve: Solve, usable: Solve | None) -> PastSolve:
    timings = usable.timings if usable else ()
    stock = [t.seconds for t in timings if t.strategy.is_stock and t.finished]
    return PastSolve(
        number=solve.number,
        model=solve.model,
        time=solve.time,
        seconds=solve.seconds,
        strategy=str(timings[0].strategy) if timings else None,
        trials=max(0, len(solve.timings) - 1),
        stock_seconds=min(stock, default=None),
    )
