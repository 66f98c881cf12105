"""The state that a plan leaves to the next one."""

from collections.abc import Mapping
from datetime import timezone

import numpy as np

from resolvent.arrays import Floats
from resolvent_hydro.case.case import Case
from resolvent_hydro.case.state import MODES, Release, State, UnitState, travel_hours
from resolvent_hydro.valley import Reservoir


def state_after(case: Case, data: Mapping[str, Floats], steps: int) -> State:
    """Where the valley stands after so many steps. The floors go with it, so they cannot drift."""
    local = case.times[0] + steps * case.step
    moment = local.tz_convert(timezone(local.utcoffset()))  # a clock change cannot blur it
    if not steps:
        return case.state.model_copy(update={"time": moment, "floor_hm3": case.floors})
    modes = iter((data["on"] + 2 * data.get("pumping", 0))[:steps].T)
    volume = data["volume"][steps - 1]
    power = case.by_plant(data["power"][steps - 1 : steps])[0]
    volumes = {}
    powers = {}
    units = {}
    releases = {}
    for k, lake in enumerate(case.valley.reservoirs):
        volumes[lake.name] = float(np.clip(volume[k], 0.0, lake.max_volume_hm3))
        powers[lake.name] = float(np.clip(power[k], 0.0, lake.max_mw))
        for g, label in enumerate(lake.unit_labels):
            units[label] = _unit_state(next(modes), case.state.unit(lake, g), case.hours)
        if travel_hours(lake) or lake.max_spill_ramp_m3s_per_h is not None:
            flows = np.c_[data["turbined"][:steps, k], data["spill"][:steps, k]].clip(0.0)
            releases[lake.name] = _releases(case, lake, flows)
    return State(
        time=moment,
        volume_hm3=volumes,
        power_mw=powers,
        units=units,
        releases=releases,
        floor_hm3=case.floors,
    )


def _unit_state(modes: Floats, before: UnitState | None, hours: float) -> UnitState:
    mode = MODES[int(modes[-1])]
    changes = np.flatnonzero(modes != modes[-1])
    if changes.size:
        return UnitState(mode=mode, hours=float(len(modes) - 1 - changes[-1]) * hours)
    earlier = None if before is None else before.hours if before.mode == mode else 0.0
    return UnitState(mode=mode, hours=None if earlier is None else earlier + len(modes) * hours)


def _releases(case: Case, lake: Reservoir, flows: Floats) -> tuple[Release, ...]:
    """Just enough of them to hold all that is still on its way."""
    needed = max(travel_hours(lake), case.hours)
    kept = list[Release]()
    past = case.state.releases.get(lake.name) or (Release(hours=needed),)
    recent = flows[-int(needed / case.hours) - 1 :].tolist()
    own = [Release(hours=case.hours, turbined_m3s=q, spill_m3s=s) for q, s in recent]
    for release in [*past, *own][::-1]:
        if needed > 1e-9:
            kept.append(release)
            needed -= release.hours
    return tuple(kept[::-1])
