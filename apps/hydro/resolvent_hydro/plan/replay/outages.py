"""The rule of outages."""

from collections.abc import Iterator

from resolvent_hydro.plan.replay.check import MW, Check, Site


def checks(site: Site) -> Iterator[Check]:
    """No unit generates or pumps more than its outage leaves."""
    for (plant, g), capacity in site.case.capacity.items():
        if plant == site.lake.name:
            excess = site.data["power"][:, g] + site.pump_power[:, g] - capacity
            yield Check(f"{site.unit_names[g]} exceeds what its outage leaves", excess, "MW", MW)
