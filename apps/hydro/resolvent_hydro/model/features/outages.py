"""Units that are out of service, or held to less power. These are bounds, and need no row."""

import numpy as np

from resolvent.arrays import Bools
from resolvent_hydro.case import Case
from resolvent_hydro.model.feature import Feature
from resolvent_hydro.model.parameters import Parameters
from resolvent_hydro.valley import Reservoir


def availability(case: Case, plant: Reservoir, number: int) -> dict[str, Bools]:
    """For each of a unit's switches, "on" and "pumping", the steps in which outages let it run."""
    unit = plant.units[number]
    left = case.capacity.get((plant.name, number), np.full(len(case.times), np.inf))
    machines = {"on": unit, "pumping": unit.pump}
    return {name: (left >= own.min_mw) & (left > 0) for name, own in machines.items() if own}


def _fill(p: Parameters, case: Case) -> None:
    plants = {plant.name: plant for plant in case.valley.reservoirs}
    for (r, g), capacity in sorted(case.capacity.items()):
        can_run = availability(case, plants[r], g)
        p.put("unit_capacity", (r, g), capacity)
        p.put("is_out", (r, g), ~can_run["on"])
        for switch, own in can_run.items():
            p.tighten_steps(switch, (r, g), 0.0, own)


OUTAGES = Feature(parameters=("unit_capacity", "is_out"), fill=_fill)
