"""A reservoir keeps its colour in every figure."""

import matplotlib as mpl
from matplotlib.colors import to_hex

from resolvent_hydro.valley import Valley


def lake_colours(valley: Valley) -> dict[str, str]:
    """Ten strong colours, then their light twins."""
    palette = mpl.colormaps["tab20"]
    return {name: to_hex(palette(2 * k % 20 + k // 10 % 2)) for k, name in enumerate(valley.names)}
