"""One case, solved. A default end gives way where the day's state cannot reach it."""

from dataclasses import replace

import resolvent as rv
from resolvent_hydro.case import Case
from resolvent_hydro.case.ends import End, later_worth
from resolvent_hydro.plan.plan import Plan
from resolvent_hydro.solving.budget import SolveBudget
from resolvent_hydro.solving.search import Search

_URGENCY = 10  # times the water's usual worth, for each hm3 below a floor
_REFILL_GAP = 1e-2
_ROOM_HM3 = 1e-6


def solve_case(case: Case, budget: SolveBudget) -> Plan:
    """The best plan found within the budget, or else one whose result says why there is none."""
    plan = Search(case, budget).run()
    if plan.result.status != rv.Status.INFEASIBLE or not case.lowest_floors:
        return plan
    quiet = replace(budget, gap=max(budget.aim, _REFILL_GAP), on_progress=None)
    fullest = Search(_refilling(case), quiet).run()
    budget.halt = quiet.halt
    if not fullest.result.has_solution:
        return replace(fullest, case=_with_floors(case, case.lowest_floors))
    reached = fullest.state_at(case.end)
    stock = replace(case, state=reached).initial_stock
    floors = {
        name: min(case.ends[name].least, stock[name] - _ROOM_HM3) for name in case.lowest_floors
    }
    lowered = replace(_with_floors(case, floors), volume_guess=fullest.case.volume_guess)
    return Search(lowered, budget).run()


def _refilling(case: Case) -> Case:
    """The case in which water below a floor is worth more than any sale, and is not a must."""
    worth = later_worth(case.valley, float(abs(case.price).max()), {})
    value = _URGENCY * max(1.0, *worth.values())
    ends = {
        name: End(lowest, tiers=((0.0, value), (case.ends[name].least, 0.0)))
        for name, lowest in case.lowest_floors.items()
    }
    return replace(case, other_ends={**case.other_ends, **ends})


def _with_floors(case: Case, floors: dict[str, float]) -> Case:
    ends = {name: End(floor) for name, floor in floors.items()}
    return replace(case, other_ends={**case.other_ends, **ends})
