"""A reservoir's water values through the year, and their file."""

import re
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from resolvent.arrays import Floats
from resolvent.errors import InputError
from resolvent.storage import PathLike, replacing
from resolvent_hydro.series.sources import series_table
from resolvent_hydro.times import iso
from resolvent_hydro.truncation import ADVICE

_HEADER = re.compile(r"value in (.+) from (\S+) hm3 \(EUR/hm3\)", re.DOTALL | re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class WaterValues:
    """What one more hm3 is worth, by the time at which it is left and the volume it adds to."""

    reservoir: str
    times: pd.DatetimeIndex
    from_hm3: Floats  # (tier,), rising from zero
    eur_per_hm3: Floats  # (time, tier), falling along the tiers; NaN where a file seems cut off

    def at(self, time: pd.Timestamp) -> tuple[tuple[float, float], ...]:
        """(from hm3, EUR/hm3) for each tier, on a straight line between the table's times."""
        if not self.times[0] <= time <= self.times[-1]:
            raise InputError(
                f"no water value for the plan's end, {iso(time)}: the table runs from "
                f"{iso(self.times[0])} to {iso(self.times[-1])}"
            )
        seconds = (self.times - time).total_seconds()
        values = [float(np.interp(0.0, seconds, tier)) for tier in self.eur_per_hm3.T]
        if np.isnan(values).any():
            raise InputError(f"no water value for the plan's end, {iso(time)}: its file {ADVICE}")
        return tuple(zip(self.from_hm3.tolist(), values, strict=True))

    def to_pandas(self) -> pd.DataFrame:
        """The values in EUR/hm3, with a row for each time and a column for each tier."""
        return pd.DataFrame(self.eur_per_hm3, self.times, pd.Index(self.from_hm3, name="from_hm3"))

    def save(self, path: PathLike) -> None:
        """As CSV. No header begins with the reservoir's name, which might read as a formula."""
        headers = [f"value in {self.reservoir} from {v:.10g} hm3 (EUR/hm3)" for v in self.from_hm3]
        times = pd.Index(map(iso, self.times), name="time")
        with replacing(path) as draft:
            pd.DataFrame(self.eur_per_hm3.round(2) + 0.0, times, headers).to_csv(draft)

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """From the file that `save` wrote."""
        table = series_table(path, "water values").sort_index()
        try:
            table = table[sorted(table.columns, key=lambda header: _parts(header)[1])]
            names, volumes = zip(*(_parts(header) for header in table.columns), strict=True)
        except ValueError:
            raise InputError(
                f"{path}: each header must be like 'value in upper from 0 hm3 (EUR/hm3)'"
            ) from None
        for header in filter(_HEADER.fullmatch, table.attrs.get("unread", ())):
            raise InputError(f"{path}: {header!r} has no numbers")
        if len(set(names)) > 1 or volumes[0] or not (np.diff(volumes) > 0).all():
            raise InputError(f"{path} must be for one reservoir, with volumes that rise from 0")
        if table.index.tz is None or not table.index.is_unique:
            raise InputError(f"{path}: each time must stand once, with its UTC offset")
        values = table.replace(np.inf, np.nan).to_numpy()
        for time in table.index[table.isna().any(axis=1) | (np.diff(values) > 0).any(axis=1)]:
            raise InputError(f"{path}: at {iso(time)}, a value is missing or rises with the volume")
        return cls(names[0], table.index, np.array(volumes), values)


def _parts(header: str) -> tuple[str, float]:
    if not (match := _HEADER.fullmatch(header)):
        raise ValueError(header)
    return match[1], float(match[2])
