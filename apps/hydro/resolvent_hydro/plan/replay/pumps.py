"""The rules of pumps."""

from collections.abc import Iterator

import numpy as np

from resolvent_hydro.plan.replay.check import M3S, MW, Check, Site, outside


def checks(site: Site) -> Iterator[Check]:
    """Each pump keeps to its range and lifts what its power can, while no turbine runs."""
    if "pumping" not in site.data:
        return
    pumping = site.data["pumping"]
    lifted = np.zeros(len(pumping))
    for g, (unit, name) in enumerate(zip(site.lake.units, site.unit_names, strict=True)):
        load = site.pump_power[:, g]
        limits = (unit.pump.min_mw, unit.pump.max_mw) if unit.pump else (0.0, 0.0)
        excess = outside(load, *np.outer(limits, pumping[:, g]))
        yield Check(f"{name} pumps out of its range", excess, "MW", MW)
        if unit.pump:
            lifted += unit.pump.flow_per_mw_m3s * load
    mismatch = abs(site.data["pumped"] * site.data.get("head_ratio", 1.0) - lifted)
    yield Check("the pumped flow does not match the power", mismatch, "m3/s", M3S)
    both = np.any(site.data["on"], axis=1) & np.any(pumping, axis=1)
    yield Check("the plant pumps and generates at once", np.where(both, 1.0, 0.0), "", 0.5)
