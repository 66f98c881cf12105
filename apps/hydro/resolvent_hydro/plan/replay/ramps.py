"""The rule of a plant's ramp."""

from collections.abc import Iterator

import numpy as np

from resolvent_hydro.plan.replay.check import MW, Check, Site


def checks(site: Site) -> Iterator[Check]:
    """The generation changes no faster than the limit, unless a unit trips."""
    case = site.case
    plant = site.lake
    if plant.max_ramp_mw_per_h is None:
        return
    limit = plant.max_ramp_mw_per_h * case.hours
    total = site.generation
    before = np.append(case.state.power_mw.get(plant.name, total[0]), total[:-1])
    before = np.minimum(before, case.available_mw(plant))
    change = abs(total - before)
    for low, high in plant.jumps(case.hours):  # crossing such a gap counts as one step's ramp
        change -= abs(total.clip(low, high) - before.clip(low, high)) * (1 - limit / (high - low))
    yield Check("the power ramps too fast", change - limit, "MW", MW)
