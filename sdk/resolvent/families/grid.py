"""MPE queries on a square Ising grid, like the Grids models of the UAI competitions."""

from functools import cache

import numpy as np

from resolvent.io.mpe import GraphicalModel
from resolvent.problem import Problem

_SIDES = {"test": 15, "transfer": 22}
# The largest of each, as a natural log.
_FIELD = 1.0
_COUPLING = 10.0
_OBSERVED = 0.05


def grid(rng: np.random.Generator, size: str, scale: float = 1.0, network: int = 0) -> Problem:
    """Observe a random twentieth of one grid's variables. `network` is the seed of the grid."""
    model = _ising(max(2, round(scale * _SIDES[size])), network)
    count = len(model.states)
    observed = rng.choice(count, max(2, round(_OBSERVED * count)), replace=False)
    states = rng.integers(0, 2, len(observed))
    return model.query(dict(zip(observed, states, strict=True)))


@cache
def _ising(side: int, seed: int) -> GraphicalModel:
    rng = np.random.default_rng([seed, side])
    cell = np.arange(side**2).reshape(side, side)
    across = np.c_[cell[:, :-1].ravel(), cell[:, 1:].ravel()]
    down = np.c_[cell[:-1].ravel(), cell[1:].ravel()]
    edges = np.r_[across, down]
    fields = np.outer(rng.uniform(-_FIELD, _FIELD, side**2), [1, -1])
    couplings = np.outer(rng.uniform(-_COUPLING, _COUPLING, len(edges)), [1, -1, -1, 1])
    scopes = [*cell.reshape(-1, 1).tolist(), *edges.tolist()]
    return GraphicalModel(np.full(side**2, 2), scopes, [*np.exp(fields), *np.exp(couplings)])
