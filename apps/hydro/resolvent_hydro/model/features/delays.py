"""Where a lake's releases go, and how long they take."""

import numpy as np

from resolvent_hydro.case import Case
from resolvent_hydro.case.state import travel_hours
from resolvent_hydro.case.transit import arrivals
from resolvent_hydro.model.feature import BY_LAKE, Feature, PlanVariable, Quantities
from resolvent_hydro.model.formulation import Formulation
from resolvent_hydro.model.parameters import Parameters, given


def _fill(p: Parameters, case: Case) -> None:
    """What was released before the plan arrives as inflow, or is still on its way at the end."""
    edges = np.arange(len(case.times) + 1) * case.hours
    for lake in case.valley.reservoirs:
        for flow, (to, delay) in lake.routes.items():
            if to and delay:
                under_way = case.state.released(lake.name, flow, delay - edges)
                for t, change in enumerate((np.diff(under_way) / case.hours).tolist()):
                    p["inflow"][to, t] -= change
                p["earlier_transit"][to] = p["earlier_transit"].get(to, 0.0) + float(under_way[-1])


def _build(f: Formulation) -> None:
    m = f.model
    count = len(m.steps)
    for r, lake in f.lakes.items():
        for name, (to, delay) in lake.routes.items():
            whole, part = divmod(round(delay / f.hours, 9), 1)  # part of a step splits the release
            for lag, share in ((int(whole), 1 - part), (int(whole) + 1, part)):
                if to and share:
                    for t in m.steps:
                        f.arriving[to, min(t + lag, count)].append(share * f.flows[name][r, t])
    for r, earlier in given(m, "earlier_transit").items():
        f.in_transit[r] = f.hours * sum(f.arriving[r, count]) + earlier


def _derive(found: Quantities, case: Case) -> None:
    if any(map(travel_hours, case.valley.reservoirs)):
        found["in_transit"] = arrivals(case, found)[1]


DELAYS = Feature(
    parameters=("earlier_transit",),
    fill=_fill,
    build=_build,
    derive=_derive,
    variables={"in_transit": PlanVariable(BY_LAKE, "hm3", "on its way at the step's end")},
)
