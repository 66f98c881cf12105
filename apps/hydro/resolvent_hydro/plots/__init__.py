"""Matplotlib figures of valleys and plans."""

from resolvent_hydro.plots.plan import PANELS, plot_plan
from resolvent_hydro.plots.valley import plot_valley

__all__ = ["PANELS", "plot_plan", "plot_valley"]
