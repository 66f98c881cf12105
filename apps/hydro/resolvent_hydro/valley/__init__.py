"""The valley file."""

from resolvent_hydro.valley.network import DATA as DATA
from resolvent_hydro.valley.network import Valley as Valley
from resolvent_hydro.valley.reservoir import Reservoir as Reservoir
from resolvent_hydro.valley.units import Unit as Unit
