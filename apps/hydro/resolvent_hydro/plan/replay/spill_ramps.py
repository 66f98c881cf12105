"""The rule of a spillway's ramp."""

from collections.abc import Iterator

import numpy as np

from resolvent_hydro.plan.replay.check import M3S, Check, Site


def checks(site: Site) -> Iterator[Check]:
    """The spill changes no faster than the limit, from the state's last release on."""
    if (ramp := site.lake.max_spill_ramp_m3s_per_h) is not None:
        spill = site.data["spill"]
        past = site.case.state.releases.get(site.lake.name)
        change = np.diff(spill, prepend=past[-1].spill_m3s if past else spill[0])
        yield Check("the spill ramps too fast", abs(change) - ramp * site.case.hours, "m3/s", M3S)
