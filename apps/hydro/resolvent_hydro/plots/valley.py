"""A valley as a diagram."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch, Rectangle

from resolvent.plots import INK, new_figure, set_title, shortened
from resolvent_hydro import Reservoir, Valley
from resolvent_hydro.plots.colours import lake_colours

if TYPE_CHECKING:
    from resolvent_hydro.plan import Plan

_WIDTH, _HEIGHT = 1.8, 0.74  # of a reservoir's box, in inches, as is everything here
_ACROSS, _DOWN = 2.3, 1.05  # from one box to the next
_PAGE = 12.2
_LONGEST_ROW = 6  # a longer river runs down the page

Place = tuple[float, float]


def plot_valley(source: "Valley | Plan") -> Figure:
    """Each reservoir with its plant, and where it drains. Given a plan, as that plan begins."""
    if isinstance(source, Valley):
        valley, volumes = source, {}
    else:
        valley, volumes = source.case.valley, source.case.state.volume_hm3
    places, colours = _places(valley), lake_colours(valley)
    width = max(_PAGE, *(x + _WIDTH + 0.2 for x, _ in places.values()))
    height = max(y for _, y in places.values()) + _HEIGHT + 0.2
    figure, [axes] = new_figure(width, height + 0.4)
    axes.set(xlim=(-0.05, width - 0.2), ylim=(height - 0.1, -0.1))
    axes.set_axis_off()
    set_title(axes, f"{shortened(valley.name)}: the valley, with its initial volumes")
    boxes = {}
    for lake in valley.reservoirs:
        volume = volumes.get(lake.name, lake.initial_volume_hm3)
        boxes[lake.name] = _draw_lake(axes, lake, volume, places[lake.name], colours[lake.name])
    for lake in valley.reservoirs:
        _draw_routes(axes, lake, boxes)
    return figure


def _places(valley: Valley) -> dict[str, Place]:
    """The top left corner of each box. A river's longest branch runs straight."""
    upstream, length = valley.upstream(), dict[str, int]()
    for lake in valley.from_the_top():
        length[lake.name] = 1 + max(
            (length[above.name] for above in upstream[lake.name]), default=0
        )
    longest, lane, cells = max(length.values()), 0, {}
    waiting = [(lake.name, longest - 1) for lake in valley.reservoirs[::-1] if not lake.downstream]
    while waiting:
        name, step = waiting.pop()
        cells[name] = (step, lane) if longest <= _LONGEST_ROW else (lane, step)
        above = sorted((lake.name for lake in upstream[name]), key=length.__getitem__)
        waiting += [(branch, step - 1) for branch in above]
        lane += not above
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


def _draw_routes(axes: Axes, lake: Reservoir, boxes: Mapping[str, Rectangle]) -> None:
    if lake.downstream:
        source, target = boxes[lake.name], boxes[lake.downstream]
        arrow = FancyArrowPatch(
            tuple(source.get_center()),
            tuple(target.get_center()),
            patchA=source,
            patchB=target,
            arrowstyle="-|>",
            mutation_scale=13,
            color=INK,
        )
        axes.add_patch(arrow)
