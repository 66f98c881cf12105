"""What a memory holds, what it uses, and what that has saved."""

from dataclasses import dataclass
from datetime import datetime
from statistics import geometric_mean
from typing import Self

import numpy as np

from resolvent.memory.ledger import Ledger, Solve
from resolvent.memory.selection import Estimates, available, leader_of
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
    speed_up: float | None  # of those solves over the first one's strategy: an estimate
    seconds_saved: float | None  # over `history`, likewise
    history: tuple[PastSolve, ...]

    @classmethod
    def of(cls, number: int, ledger: Ledger, models: int) -> Self:
        """From a family's ledger."""
        solves = available(ledger.solves, list(SOLVERS))
        leader = leader_of(solves, [solves[0].timings[0].strategy.solver]) if solves else None
        speed_up, saved = _gains(solves) if leader and ledger.trials else (None, None)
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
        latest = f", the latest named {self.history[-1].model}" if self.history else ""
        held = f"{_counted(self.solves, 'solve')} and {_counted(self.models, 'model')}"
        lines = {
            "holds": held + latest,
            "uses": f"{self.strategy or 'nothing yet'}, after {_counted(self.trials, 'trial')}",
            "takes": f"{self.recent_seconds:.3g} s a solve of late",
        }
        if self.speed_up is not None and self.seconds_saved is not None:
            verb = "saved" if self.seconds_saved >= 0 else "cost"
            lines["gains"] = (
                f"about {self.speed_up:.1f}x over {self.history[0].strategy} of late, trials "
                f"included; in all it has {verb} about {abs(self.seconds_saved):.3g} s"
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


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}" + "s" * (count != 1)


def _gains(solves: list[Solve]) -> tuple[float, float]:
    """The latest solves' speed-up over the first strategy, and the seconds that all have saved.

    Both sides pay for reading the model, and only ours for the trials.
    """
    means = Estimates(solves, [solve.timings[0].strategy for solve in solves]).means
    answers = np.array([solve.timings[0].seconds for solve in solves])
    runs = np.array([sum(timing.seconds for timing in solve.timings) for solve in solves])
    ours = np.maximum(runs, [solve.seconds for solve in solves])
    theirs = answers * np.exp(np.clip(means[0] - means, -20, 20)) + ours - runs
    return geometric_mean((theirs / ours)[-_RECENT:].tolist()), float((theirs - ours).sum())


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
