"""A plan's quantities as an xarray Dataset."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import xarray as xr

from resolvent.arrays import Floats
from resolvent_hydro.case import Case
from resolvent_hydro.model.feature import PlanVariable
from resolvent_hydro.model.features import FEATURES


def plan_data(case: Case, quantities: Mapping[str, Floats]) -> xr.Dataset:
    """The variables of every feature, from the quantities that were read of a solution."""
    found = dict(quantities)
    for feature in FEATURES:
        feature.derive(found, case)
    valley = case.valley
    plants = [lake.name for lake in valley.reservoirs for _ in lake.units]
    return xr.Dataset(
        {
            name: _labelled(variable, found[name])
            for feature in FEATURES
            for name, variable in feature.variables.items()
            if name in found
        },
        coords={
            "time": case.times,
            "unit": valley.unit_labels,
            "plant": ("unit", np.array(plants, str)),
            "reservoir": valley.names,
        },
        attrs={"valley": valley.name, "timezone": valley.timezone},
    )


def _labelled(variable: PlanVariable, values: Any) -> xr.Variable:
    attrs = {"units": variable.units}
    if variable.long_name:
        attrs["long_name"] = variable.long_name
    return xr.Variable(
        variable.dims, values.astype(np.int8) if variable.units == "1" else values, attrs
    )
