"""The rules of a plan's end."""

from collections.abc import Iterator

import numpy as np

from resolvent_hydro.plan.replay.check import Check, Site


def checks(site: Site) -> Iterator[Check]:
    """The lake, with the water on its way to it, ends on its target or above its floor."""
    lake = site.lake
    end = site.case.ends[lake.name]
    stock = site.volume[-1] + site.in_transit
    low = "the target is missed: the lake ends too low"
    high = "the target is missed: the lake ends too high"
    if lake.target_volume_hm3 is None:
        is_as_begun = end.least == site.case.initial_stock[lake.name]
        low = "the lake ends " + ("lower than it began" if is_as_begun else "below its floor")
    for rule, missed in ((low, end.least - stock), (high, stock - end.most)):
        excess = np.zeros(len(site.volume))
        excess[-1] = missed
        yield site.volume_check(rule, excess, lake.soft.target_eur_per_hm3)
