"""A rule that a plan breaks, in the operator's terms."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from resolvent_hydro.times import iso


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
            when = f"at {iso(self.end)}"
            size = size.replace("up to ", "")
        cost = "" if self.cost_eur is None else f" (EUR {self.cost_eur:,.0f})"
        return f"{self.reservoir}: {self.rule} {size if self.unit else ''}{when}{cost}"

    def summary(self) -> dict[str, Any]:
        """The fields and the sentence, as JSON can hold them."""
        return vars(self) | {"start": iso(self.start), "end": iso(self.end), "text": str(self)}
