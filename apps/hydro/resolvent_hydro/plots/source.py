"""What the figures need of a plan. A plan can save its figure, so they do not import it."""

from typing import Protocol

import xarray as xr

import resolvent as rv
from resolvent.arrays import Floats
from resolvent_hydro.case import Case


class PlanLike(Protocol):
    """The part of `Plan` that is drawn."""

    @property
    def case(self) -> Case:
        """The valley and the series that the plan is for."""

    @property
    def result(self) -> rv.Result:
        """The solve that made the plan."""

    @property
    def revenue(self) -> float:
        """Euros from sales, less what the pumps buy."""

    @property
    def data(self) -> xr.Dataset:
        """The plan's quantities."""

    @property
    def plant_power(self) -> Floats:
        """Generation in MW, as (time, reservoir)."""

    @property
    def plant_pump_power(self) -> Floats:
        """Pumping in MW, as (time, reservoir)."""
