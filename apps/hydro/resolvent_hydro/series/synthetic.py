"""Seeded synthetic prices, inflows and valleys. None of it is measured data."""

from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from resolvent.arrays import Floats
from resolvent_hydro.times import Time, check_days, days_later, instant
from resolvent_hydro.valley import Valley

START = "2025-05-05"
_SOURCE = {"source": "synthetic"}


def synthetic_series(
    valley: Valley, start: Time = START, days: int = 7, seed: int = 0
) -> tuple[xr.DataArray, xr.DataArray]:
    """Hourly prices and inflows that suit the valley's size."""
    check_days(days)
    rng = np.random.default_rng(seed)
    first = instant(start, valley.timezone, "start")
    times = pd.date_range(first, days_later(first, days), freq="h", inclusive="left", name="time")
    day = np.asarray(
        (times.tz_localize(None).normalize() - first.tz_localize(None).normalize()).days
    )
    summer = 0.5 - 0.5 * np.cos(2 * np.pi * (times.day_of_year.to_numpy() + 10) / 365)
    prices = _prices(times, day, summer, rng)
    inflows = _inflows(valley, day, summer, rng)
    by_lake = {"time": times, "reservoir": valley.names}
    return (
        xr.DataArray(prices, {"time": times}, "time", "price", {"units": "EUR/MWh"} | _SOURCE),
        xr.DataArray(inflows, by_lake, tuple(by_lake), "inflow", {"units": "m3/s"} | _SOURCE),
    )


def _prices(times: pd.DatetimeIndex, day: Any, summer: Floats, rng: np.random.Generator) -> Floats:
    """Morning and evening peaks, cheap weekends, and sunny noons that can go below zero."""
    hour = times.hour.to_numpy()
    days = day[-1] + 1
    is_weekend = times.day_of_week.to_numpy() >= 5

    def bump(centre: float | Floats, width: float) -> Floats:
        return np.exp(-0.5 * ((hour - centre) / width) ** 2)

    level = (105 - 40 * summer) * np.exp(_wander(rng, days, 0.85, 0.3))[day] - 22 * is_weekend
    shape = 22 * bump(8, 1.6) * ~is_weekend + 36 * bump(19 + 2 * summer, 2) - 22 * bump(4, 2)
    sun = (12 + 65 * summer) * rng.uniform(0.2, 1.3, days)[day] * bump(13.5, 2.6)
    price = level + shape - sun + _wander(rng, len(hour), 0.8, 9.0)
    return np.where(price < 0, 0.25 * price, price).round(2)  # bids flatten below zero


def _inflows(valley: Valley, day: Any, summer: Floats, rng: np.random.Generator) -> Floats:
    """Daily flows with wet winters, and floods that rise in a day and recede over several."""
    days = day[-1] + 1
    storms = (rng.random(days) < 0.05) * rng.exponential(2.0, days)
    floods = np.convolve(storms, 0.6 ** np.arange(10))[:days]
    weather = (1.4 - summer) * (np.exp(_wander(rng, days, 0.95, 0.5)) + floods)[day]
    upstream = valley.upstream()
    flows = []
    for lake in valley.reservoirs:
        capacity = lake.max_mw * lake.flow_per_mw_m3s
        mean = capacity * (rng.uniform(0.002, 0.07) if upstream[lake.name] else 0.12)
        flows.append(mean * weather * np.exp(_wander(rng, days, 0.7, 0.15))[day])
    return np.stack(flows, axis=1).round(2)


def _wander(rng: np.random.Generator, size: int, memory: float, spread: float) -> Floats:
    """A stationary autoregressive series."""
    series = rng.normal(0.0, spread, size)
    for k in range(1, size):
        series[k] = memory * series[k - 1] + np.sqrt(1 - memory**2) * series[k]
    return series


def synthetic_valley(rng: np.random.Generator, size: int) -> Valley:
    """A random tree of plants, with one large lake at its head and small ones below."""
    lakes = []
    for k in range(size):
        count = int(rng.integers(1, 5))
        most = rng.uniform(40, 90) if k == 0 else rng.uniform(6, 30)
        sizes = most * (rng.uniform(0.3, 1.0, count) if rng.random() < 0.3 else np.ones(count))
        floor = rng.uniform(0.3, 0.6)
        flow = rng.uniform(120, 330)
        volume = rng.uniform(150, 600) if k == 0 else rng.uniform(1, 8)
        lake = {
            "name": f"lake_{k + 1}",
            "downstream": f"lake_{min(size, k + 2 + (rng.random() < 0.25))}"
            if k < size - 1
            else None,
            "max_volume_hm3": volume,
            "initial_volume_hm3": volume / 2,
            "target_volume_hm3": volume / 2 if k == 0 else None,
            "max_spill_m3s": 10 * flow,
            "flow_per_mw_m3s": flow / float(sizes.sum()),
            "max_ramp_mw_per_h": max(floor * most, rng.uniform(0.3, 1.0) * float(sizes.sum())),
            "ordered_units": bool(rng.random() < 0.5),
            "units": [{"min_mw": floor * mw, "max_mw": mw} for mw in sizes.tolist()],
        }
        lakes.append(lake)
    return Valley.model_validate({"name": "synthetic", "timezone": "UTC", "reservoir": lakes})
