"""The rules of single turbines."""

from collections.abc import Iterator

import numpy as np

from resolvent_hydro.plan.replay.check import MW, Check, Site, outside


def checks(site: Site) -> Iterator[Check]:
    """Each unit keeps to its range, and waits for those before it where the plant has an order."""
    plant = site.lake
    waits_for = np.ones(len(site.case.times), bool)
    for g, (unit, name) in enumerate(zip(plant.units, site.unit_names, strict=True)):
        on = site.data["on"][:, g]
        excess = outside(site.data["power"][:, g], on * unit.min_mw, on * unit.max_mw)
        yield Check(f"{name} is out of its range", excess, "MW", MW)
        if plant.ordered_units and unit.max_mw:
            yield Check(f"{name} runs out of order", 1.0 * (on > waits_for), "", 0.5)
            capacity = site.case.capacity.get((plant.name, g))
            is_out = capacity is not None and (capacity < unit.min_mw) | (capacity == 0)
            waits_for &= (on > 0) | is_out
