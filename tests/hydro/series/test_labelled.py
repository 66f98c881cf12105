import numpy as np
import pandas as pd
import pytest
import xarray as xr

from resolvent_hydro.series import conventions
from resolvent_hydro.series.labelled import as_table

TIMES = pd.date_range("2025-03-03", periods=3, freq="h", name="time")
PRICE = xr.DataArray([1.0, np.inf, 3.0], {"time": TIMES.tz_localize("UTC")}, "time", "price")
INFLOW = xr.DataArray(
    [[1.0, 2.0], [np.nan, 4.0], [5.0, 6.0]],
    {"time": TIMES, "reservoir": ["upper", "lower"]},
    ("time", "reservoir"),
    attrs={"units": "l/s", "duplicates": "last"},
)


@pytest.mark.parametrize(
    "array", [PRICE, PRICE.rename(None), INFLOW, INFLOW.assign_attrs(cut_off="a.csv")]
)
def test_a_plain_array_gives_the_table_that_decoding_it_would(array, monkeypatch):
    assert conventions.is_plain(array)
    quick = as_table(array, False, False)
    monkeypatch.setattr(conventions, "is_plain", lambda array: False)
    decoded = as_table(array, False, False)
    pd.testing.assert_frame_equal(quick, decoded)
    assert quick.attrs == decoded.attrs
    assert not np.shares_memory(quick.to_numpy(), array.values)


@pytest.mark.parametrize("attrs", [{"valid_max": 2.0}, {"_FillValue": 3.0}])
def test_an_array_with_attributes_that_change_its_values_is_decoded(attrs):
    table = as_table(PRICE.assign_attrs(attrs), False, False)
    assert table["price"].notna().tolist() == [True, False, False]
