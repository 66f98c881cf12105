"""The rules of flow curves and forbidden zones."""

from collections.abc import Iterator

import numpy as np

from resolvent_hydro.plan.replay.check import M3S, MW, Check, Site


def checks(site: Site) -> Iterator[Check]:
    """No unit runs in a forbidden zone, and the plant takes the water that its power needs."""
    plant = site.lake
    taken = np.zeros(len(site.case.times))
    for g, (unit, name) in enumerate(zip(plant.units, site.unit_names, strict=True)):
        power = site.data["power"][:, g]
        for low, high in unit.forbidden_mw:
            inside = np.minimum(power - low, high - power)
            yield Check(f"{name} runs in a forbidden zone", inside, "MW", MW)
        taken += site.data["on"][:, g] * unit.flow(power, plant.flow_per_mw_m3s)
    mismatch = abs(site.data["turbined"] * site.data.get("head_ratio", 1.0) - taken)
    yield Check("the flow does not match the power", mismatch, "m3/s", M3S)
