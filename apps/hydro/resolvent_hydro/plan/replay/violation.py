"""A rule that a plan breaks, in the operator's terms."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd

from resolvent.arrays import Floats
from resolvent_hydro.times import iso


class Check(NamedTuple):
    rule: str
    excess: Floats  # (time,): by how much each step breaks the rule
    unit: str
    tolerance: float
    price: float | None = None  # of a soft limit: EUR for one unit of excess in one step
    is_at_step_end: bool = False


@dataclass(frozen=True)
class Violation:
    """One unbroken stretch of time. `amount` is the worst of it."""

    reservoir: str
    rule: str
    start: pd.Timestamp
    end: pd.Timestamp
    amount: float
    unit: str
    cost_eur: float | None = None  # None for a hard limit

    def __str__(self) -> str:
        when = f"from {iso(self.start)} to {iso(self.end)}"
        size = f"by up to {self.amount:.4g} {self.unit}, "
        if self.start == self.end:
            when, size = f"at {iso(self.end)}", size.replace("up to ", "")
        cost = "" if self.cost_eur is None else f" (EUR {self.cost_eur:,.0f})"
        return f"{self.reservoir}: {self.rule} {size if self.unit else ''}{when}{cost}"

    def summary(self) -> dict[str, Any]:
        return vars(self) | {"start": iso(self.start), "end": iso(self.end), "text": str(self)}
