"""The gap of a plan, which is taken of what the plan adds.

The objective holds sums that no plan can change, such as the worth of a full lake. A share of
those could be more than all that a day's choices earn.
"""

import math
from dataclasses import dataclass

import numpy as np

import resolvent as rv
from resolvent_hydro.case import Case
from resolvent_hydro.plan.plan import Plan

_LEAST_SHARE = 0.01  # of the full turnover
_LEAST_PRICE = 1.0
_ABSOLUTE_GAP = 1e-6
_ROUND_OFF = 1e-9  # of the objective


@dataclass(frozen=True)
class PlanResult(rv.Result):
    """Objective and bound count all the water that is left. The gap is of what the plan adds."""

    added_eur: float = 0.0

    @property
    def gap(self) -> float | None:
        """The proven distance from the optimum, relative to `added_eur`."""
        if self.objective is None or self.bound is None:
            return None
        if not self.added_eur:
            return 0.0 if self.status is rv.Status.OPTIMAL else math.inf
        return abs(self.bound - self.objective) / self.added_eur


def added_by(plan: Plan) -> float:
    """What a plan adds, before penalties: its earnings, and the change in the water's worth.

    It counts for no more than the plan's turnover, since the rest is water that would flow in
    under any plan.
    """
    case = plan.case
    assert plan.result.objective is not None
    penalties = plan.penalties if case.has_soft_limits else 0.0
    power = (plan.plant_power + plan.plant_pump_power).sum(axis=1)
    turnover = float(abs(case.price) @ power) * case.hours
    return added_at(case, plan.result.objective + penalties, turnover)


def added_at(case: Case, objective: float, turnover: float = math.inf) -> float:
    """As `added_by`, from an objective without penalties.

    A floor spares a plan that adds next to nothing an endless proof.
    """
    added = min(abs(objective - case.initial_worth), turnover)
    return min(abs(objective), max(added, _LEAST_SHARE * full_turnover(case)))


def full_turnover(case: Case) -> float:
    """The euros that would change hands with every unit at full power throughout."""
    units = [unit for lake in case.valley.reservoirs for unit in lake.units]
    power = sum(max(unit.max_mw, unit.pump.max_mw if unit.pump else 0.0) for unit in units)
    return power * case.hours * float(np.maximum(abs(case.price), _LEAST_PRICE).sum())


def is_within(gap: float, objective: float | None, bound: float | None, added: float) -> bool:
    """Whether the bound proves this gap of `added`."""
    if objective is None or bound is None:
        return False
    return bound - objective <= max(gap * added + _ABSOLUTE_GAP, _ROUND_OFF * abs(objective))
