"""A valley as a diagram."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch, Rectangle

from resolvent.plots import INK, add_legend, new_figure, set_title, shortened
from resolvent_hydro.plots.colours import lake_colours
from resolvent_hydro.plots.source import PlanLike
from resolvent_hydro.valley import Reservoir, Valley

# A reservoir's box, in inches, as is everything here.
_WIDTH = 1.8
_HEIGHT = 0.74
# From one box to the next.
_ACROSS = 2.35
_DOWN = 1.15
_PAGE = 12.2
_LONGEST_ROW = 6  # a longer river runs down the page

# How each kind of route looks, and how far it bows.
_ROUTES: dict[str, tuple[dict[str, Any], float]] = {
    "river": ({"color": INK}, 0.0),
    "spillway": ({"color": "#7b818c", "linestyle": "--"}, -0.62),
    "pump": ({"color": "#2a7ab9", "linestyle": ":", "linewidth": 1.6}, -0.25),
}

Place = tuple[float, float]


def plot_valley(source: Valley | PlanLike) -> Figure:
    """Each reservoir with its plant, and where it drains. Given a plan, as that plan begins."""
    if isinstance(source, Valley):
        valley = source
        volumes = {}
    else:
        valley = source.case.valley
        volumes = source.case.state.volume_hm3
    places = _places(valley)
    colours = lake_colours(valley)
    width = max(_PAGE, *(x + _WIDTH + 0.2 for x, _ in places.values()))
    height = max(y for _, y in places.values()) + _HEIGHT + 0.2
    routes = [route for lake in valley.reservoirs for route in _routes(lake)]
    kinds = [kind for kind in _ROUTES if any(route[0] == kind for route in routes)]
    is_plain = set(kinds) <= {"river"}
    margin = 0.0 if is_plain else 0.35  # for the routes that bow, and as much for a legend
    figure, [axes] = new_figure(width, height + 0.4 + 2 * margin)
    axes.set(xlim=(-0.05, width - 0.2), ylim=(height - 0.1, -0.1 - margin))
    axes.set_axis_off()
    set_title(axes, f"{shortened(valley.name)}: the valley, with its initial volumes")
    boxes = {}
    for lake in valley.reservoirs:
        volume = volumes.get(lake.name, lake.initial_volume_hm3)
        boxes[lake.name] = _draw_lake(axes, lake, volume, places[lake.name], colours[lake.name])
    for kind, start, end, delay in routes:
        _draw_route(axes, kind, boxes[start], boxes[end], delay)
    if not is_plain:
        add_legend(figure, [Line2D([], [], **_ROUTES[kind][0]) for kind in kinds], kinds)
    return figure


def _places(valley: Valley) -> dict[str, Place]:
    """The top left corner of each box. A river's longest branch runs straight."""
    upstream = valley.upstream()
    length = dict[str, int]()
    for lake in valley.from_the_top():
        length[lake.name] = 1 + max(
            (length[above.name] for above in upstream[lake.name]), default=0
        )
    longest = max(length.values())
    taken = Counter[int]()
    cells = {}
    waiting = [
        (lake.name, longest - 1, 0) for lake in valley.reservoirs[::-1] if not lake.downstream
    ]
    while waiting:
        name, step, lane = waiting.pop()
        lane = max(lane, taken[step])
        taken[step] = lane + 1
        cells[name] = (step, lane) if longest <= _LONGEST_ROW else (lane, step)
        above = sorted((lake.name for lake in upstream[name]), key=length.__getitem__)
        waiting += [(branch, step - 1, lane) for branch in above]
    return {name: (column * _ACROSS, row * _DOWN) for name, (column, row) in cells.items()}


def _draw_lake(axes: Axes, lake: Reservoir, volume: float, place: Place, colour: str) -> Rectangle:
    x, y = place
    water = _HEIGHT * volume / (lake.max_volume_hm3 or 1.0)
    axes.add_patch(Rectangle((x, y + _HEIGHT), _WIDTH, -water, color=colour, alpha=0.2, lw=0))
    box = Rectangle(place, _WIDTH, _HEIGHT, fill=False, color=colour, linewidth=1.6)
    axes.add_patch(box)
    units = f"{len(lake.units)} {'unit' if len(lake.units) == 1 else 'units'}"
    plant = f"{lake.max_mw:.4g} MW in {units}" if lake.units else "no plant"
    lines = shortened(lake.name, 20), f"{volume:.4g} of {lake.max_volume_hm3:g} hm³", plant
    for row, line in enumerate(lines):
        look = {"size": 8.5} if row else {"size": 9.5, "weight": "bold"}
        middle = x + _WIDTH / 2, y + 0.16 + 0.22 * row
        axes.text(*middle, line, ha="center", va="center", color=INK, parse_math=False, **look)
    return box


def _routes(lake: Reservoir) -> Iterator[tuple[str, str, str, float]]:
    """Each route's kind, from where, to where, and its delay. Spill follows the turbined water
    unless it has a route of its own."""
    river = lake.turbine_route
    spill = lake.spill_route
    if river.to:
        yield "river", lake.name, river.to, river.delay_h
    if spill.to and spill != river:
        yield "spillway", lake.name, spill.to, spill.delay_h
    if lake.pump_source:
        yield "pump", lake.pump_source, lake.name, 0.0


def _draw_route(axes: Axes, kind: str, source: Rectangle, target: Rectangle, delay: float) -> None:
    """A route that is not the river bows aside, by enough to pass the boxes between its ends."""
    look, bow = _ROUTES[kind]
    start = np.array(source.get_center())
    end = np.array(target.get_center())
    span = end - start
    bend = 2 * bow / np.hypot(*span)
    arrow = FancyArrowPatch(
        tuple(start),
        tuple(end),
        patchA=source,
        patchB=target,
        arrowstyle="-|>",
        connectionstyle=f"arc3,rad={bend}",
        mutation_scale=13,
        clip_on=False,
        **look,
    )
    axes.add_patch(arrow)
    if delay:
        x, y = (start + end + bend * np.array([-span[1], span[0]])) / 2
        above: dict[str, Any] = {"x": x, "y": y - 0.04, "ha": "center", "va": "bottom"}
        beside: dict[str, Any] = {"x": x - 0.08, "y": y, "ha": "right", "va": "center"}
        axes.text(s=f"{delay:g} h", size=8, color=INK, **(above if span[0] else beside))
