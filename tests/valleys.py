"""Valleys small enough to solve by hand."""

from dataclasses import replace

import numpy as np
import pandas as pd

import resolvent_hydro as hydro

HOUR_OF_FLOW = 0.0036  # hm3 that one m3/s brings in an hour
PUMP = {"min_mw": 5, "max_mw": 5, "flow_per_mw_m3s": 0.8}


def lake(name="lake", **fields):
    """Holds 100 hours of one m3/s. One MW takes one m3/s, and its unit runs from 4 to 10 MW."""
    return {
        "name": name,
        "max_volume_hm3": 100 * HOUR_OF_FLOW,
        "initial_volume_hm3": 50 * HOUR_OF_FLOW,
        "max_spill_m3s": 1000,
        "flow_per_mw_m3s": 1,
        "units": [{"min_mw": 4, "max_mw": 10}],
    } | fields


def unit(**fields):
    return {"min_mw": 4, "max_mw": 10} | fields


def ending_at(hours, **fields):
    return lake(target_volume_hm3=hours * HOUR_OF_FLOW, **fields)


def valued(eur, **fields):
    """An hour of one m3/s that is left at the end is worth `eur`."""
    return lake(water_value_eur_per_hm3=eur / HOUR_OF_FLOW, **fields)


def at(hours):
    """A local time, counted from the start of `series`."""
    return pd.Timestamp("2025-01-06") + pd.Timedelta(hours=hours)


def valley(*lakes):
    return hydro.Valley(name="test", timezone="Europe/Paris", reservoirs=lakes or [lake()])


def series(valley, prices, inflow=0.0, freq="h", start="2025-01-06"):
    times = pd.date_range(start, periods=len(prices), freq=freq, tz=valley.timezone)
    flows = np.broadcast_to(inflow, (len(times), len(valley.names)))
    return pd.Series(prices, times, float), pd.DataFrame(flows, times, valley.names)


def plan_for(valley, prices, inflow=0.0, freq="h", **options):
    return hydro.schedule(valley, *series(valley, prices, inflow, freq), gap=0, **options)


def values(plan, name):
    return plan.data[name].values.squeeze().round(6).tolist()


def faults_with(plan, **wrong):
    """What the replay says of a sound plan once some of its variables are replaced."""
    assert hydro.replay(plan) == []
    data = plan.data.assign(
        {
            name: plan.data[name].copy(data=np.reshape(array, plan.data[name].shape))
            for name, array in wrong.items()
        }
    )
    return "\n".join(hydro.replay(replace(plan, _data=data)))


def random_valley(rng):
    """Up to three lakes, each with a random choice of the optional keys, and always feasible."""

    def some(**fields):
        return {key: value for key, value in fields.items() if rng.random() < 0.4}

    def random_unit():
        flows = np.cumsum(rng.uniform(2, 5, 3)).tolist()
        optional = some(
            curve=[{"mw": mw, "m3s": m3s} for mw, m3s in zip((4, 7, 10), flows, strict=True)],
            forbidden_mw=[[5, 8]],
            start_cost_eur=rng.uniform(0, 50),
            min_up_h=rng.uniform(0, 3),
            min_down_h=rng.uniform(0, 3),
            pump={"min_mw": 3, "max_mw": 6, "flow_per_mw_m3s": 0.7},
            outages=[{"start": at(0.5), "end": at(1.5), "max_mw": float(rng.choice([0, 7]))}],
        )
        return unit(**(optional if rng.random() < 0.7 else some(forbidden_mw=[[5, 8]])))

    count, lakes = int(rng.integers(1, 4)), []
    for k in range(count):
        below = [f"lake {j}" for j in range(k + 1, count)] or [None]
        tiers = [{"from_hm3": 0, "eur_per_hm3": 9000}, {"from_hm3": 0.17, "eur_per_hm3": 2000}]
        optional = some(
            delay_h=rng.uniform(0, 2),
            spill_to=below[-1] or False,
            spill_delay_h=rng.uniform(0, 8),
            min_volume_hm3=0.1,
            min_flow_m3s=2.5,
            min_spill_m3s=1.0,
            max_spill_ramp_m3s_per_h=20.0,
            max_ramp_mw_per_h=rng.uniform(3, 15),
            ordered_units=True,
            water_value_eur_per_hm3=tiers,
            limits=[{"start": at(1), "end": at(3), "max_volume_hm3": 0.17}],
        )
        if rng.random() < 0.2:
            optional |= {"rated_head_m": 9, "head_curve": [{"hm3": 0, "m": 8}, {"hm3": 1, "m": 12}]}
        soft = {"target_eur_per_hm3": 2e4, "max_volume_eur_per_hm3_h": 900}
        units = [random_unit() for _ in range(rng.integers(1, 3))]
        lakes.append(lake(f"lake {k}", downstream=below[0], units=units, soft=soft, **optional))
    return valley(*lakes)
