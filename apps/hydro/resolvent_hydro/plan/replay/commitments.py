"""The rule of committed power."""

from collections.abc import Iterator

import numpy as np

from resolvent_hydro.plan.replay.check import MW, Check, Site


def checks(site: Site) -> Iterator[Check]:
    """The plant's net power is what was sold or bought."""
    if site.case.committed is not None:
        net = site.generation - site.pump_power.sum(axis=1)
        missed = np.nan_to_num(abs(net - site.case.committed[:, site.place]))
        yield Check("the committed power is missed", missed, "MW", MW)
