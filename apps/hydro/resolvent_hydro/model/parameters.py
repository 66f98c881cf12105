"""All that can change from one day to the next without changing the model's structure."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike


class Parameters(dict[str, dict[Any, float]]):
    """Values by parameter and index. An index is present only where a case has something to say."""

    def put(self, name: str, owner: tuple[Any, ...], series: ArrayLike) -> None:
        """Give a lake or a unit a value for each step."""
        values = np.asarray(series, float).tolist()
        self[name].update(((*owner, t), value) for t, value in enumerate(values))

    def tighten(self, variable: str, index: Any, low: float, high: float) -> None:
        """Narrow the bounds of one member of a variable. What other features ask still holds."""
        lows = self[f"min_{variable}"]
        highs = self[f"max_{variable}"]
        lows[index] = max(low, lows.get(index, 0.0))
        highs[index] = min(high, highs.get(index, high))

    def tighten_steps(
        self, variable: str, owner: tuple[Any, ...], low: ArrayLike, high: ArrayLike
    ) -> None:
        """As `tighten`, for each step of a lake or a unit."""
        sides = np.array(np.broadcast_arrays(low, high), float).T.tolist()
        for t, (least, most) in enumerate(sides):
            self.tighten(variable, (*owner, t), least, most)


def limits_of(*variables: str) -> tuple[str, ...]:
    """The names of the parameters that bound these variables."""
    return tuple(f"{side}_{variable}" for variable in variables for side in ("min", "max"))


def given(m: Any, name: str) -> dict[Any, Any]:
    """The members of a model's parameter, by index."""
    return dict(m.component(name).items())


def bounds(m: Any, variable: str, most: Callable[[str], float]) -> Callable[..., tuple[Any, Any]]:
    """A variable's parameters where it has them, and else from zero to the reservoir's `most`."""
    low = given(m, f"min_{variable}")
    high = given(m, f"max_{variable}")
    usual = {r: most(r) for r in m.reservoirs}
    return lambda m, *index: (low.get(index, 0.0), high.get(index, usual[index[0]]))
