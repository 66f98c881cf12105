"""Years of prices and inflows, read once for many horizons."""

from dataclasses import dataclass
from typing import Self

import pandas as pd

from resolvent_hydro.series.inflows import Inflows, inflow_tables
from resolvent_hydro.series.sources import Series, in_zone, price_table
from resolvent_hydro.valley import Valley


@dataclass(frozen=True)
class History:
    """Prices and inflows in the valley's zone, with the span that they all cover."""

    prices: pd.DataFrame
    inflows: Inflows
    first: pd.Timestamp  # the span that all the series cover
    last: pd.Timestamp

    @classmethod
    def of(cls, valley: Valley, prices: Series, inflows: Inflows) -> Self:
        """Read the series, and match the inflows to the reservoirs."""
        price = in_zone(price_table(prices), valley.timezone, "prices")
        sources = inflow_tables(inflows, valley)
        tables = [flows for _, flows in sources if not isinstance(flows, float)]
        steady = {valley.names[own[0]]: flows for own, flows in sources if isinstance(flows, float)}
        first = max(table.index[0] for table in (price, *tables))
        last = min(table.index[-1] for table in (price, *tables))
        return cls(price, [*tables, steady], first, last)
