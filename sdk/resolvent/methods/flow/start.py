"""The LP start that the flow methods train: a learned field, followed from a plain start."""

import math
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Self

import numpy as np
import numpy.typing as npt
from scipy.integrate import solve_ivp

from resolvent.arrays import Floats, Ints
from resolvent.errors import InputError
from resolvent.lp.scaling import Scaled
from resolvent.lp.start import Iterate, WarmStart
from resolvent.methods.flow.convergence import PATHS, clock_at, source
from resolvent.methods.flow.network import FieldNetwork
from resolvent.methods.flow.pdhg import FEATURES, MOVES, PDHG
from resolvent.nn.batch import tensor
from resolvent.nn.graph import Edges, StoredNetwork, Tensor, inference
from resolvent.problem import Problem

HOPS = 8  # in training
MOST_LAYERS = 16
MOST_STEPS = 1000
_ODE_TOLERANCE = 1e-3


class VectorField:
    """The moves that a network predicts, on the LPs of one `PDHG`."""

    def __init__(self, network: FieldNetwork, pdhg: PDHG) -> None:
        self._network = network
        self._pdhg = pdhg
        self.device = network.device
        self._edges = Edges.of(pdhg.matrix, self.device)

    def relative_move(self, state: Floats, clock: float) -> tuple[Tensor, Floats]:
        """The move from the state to where the path is at `clock`, and the unit of each entry."""
        features, sizes = self._pdhg.features(state)
        return self._network(tensor(features, self.device), self._edges, clock), sizes

    def move(self, state: Floats, clock: float) -> Floats:
        """The same move, in scaled units."""
        move, sizes = self.relative_move(state, clock)
        return move.cpu().numpy() * sizes

    def follow(self, state: Floats, steps: int, end: float = 1.0) -> Floats:
        """The state that integrating the field leads to, at the clock `end`.

        It takes Euler steps along chords of the path or, for no steps, Dormand and Prince's method.
        `steps` would cover the whole path, so an earlier end takes fewer.
        """
        if steps:
            for k in range(1, math.ceil(end * steps) + 1):
                state = state + self.move(state, min(k / steps, end))
            return state

        def velocity(clock: float, state: Floats) -> Floats:
            move = self.move(state, min(clock + 1 / HOPS, end))
            if not np.isfinite(move).all():  # or the solver would never end
                raise FloatingPointError
            return HOPS * move

        try:
            solution = solve_ivp(
                velocity, (0, end), state, rtol=_ODE_TOLERANCE, atol=_ODE_TOLERANCE
            )
        except FloatingPointError:
            return np.full_like(state, np.nan)
        return solution.y[:, -1]


@dataclass(frozen=True, eq=False, repr=False)
class Flow(StoredNetwork):
    """An LP start that follows a learned vector field towards the optimum."""

    kind = FieldNetwork
    path: npt.NDArray[np.str_]  # each of these holds one entry
    probe: Ints  # the steps in each run of PDHG
    balance: Floats  # the usual size of the duals over that of the values, once both are scaled
    steps: Ints  # 0 for the adaptive solver
    until: Floats  # a share of the path's length

    def __post_init__(self) -> None:
        super().__post_init__()
        features, moves, _, *layers = self.sizes.tolist()
        if (features, moves, len(layers)) != (FEATURES, MOVES, 2) or max(layers) > MOST_LAYERS:
            raise ValueError("the flow's network has other sizes than this release builds")
        counts = self.steps.item(), self.probe.item() - 1
        if self.path.item() not in PATHS or not all(k in range(MOST_STEPS + 1) for k in counts):
            raise ValueError("the flow's path or steps are out of range")

    def integrating(self, steps: int | None = HOPS, until: float = 1.0) -> Self:
        """The same flow, in this many steps (None: adaptively), cut off at a share of its path."""
        if steps is not None and not (isinstance(steps, Integral) and 1 <= steps <= MOST_STEPS):
            raise InputError(f"steps must be None or a whole number from 1 to {MOST_STEPS}")
        if not (isinstance(until, Real) and 0 < float(until) <= 1):
            raise InputError(f"until must be above 0 and at most 1, not {until!r}")
        return replace(self, steps=np.array(steps or 0), until=np.array(until, float))

    def predict(self, problem: Problem) -> WarmStart | None:
        """The point and duals at which the flow ends. None for an LP with an empty matrix."""
        if not problem.matrix.nnz:
            return None
        scaled = Scaled.of(problem, self.balance.item())
        state = np.concatenate(scaled.to_scaled(source(self.path.item(), scaled)))
        pdhg = PDHG([scaled.problem], self.probe.item())
        end = clock_at(self.until.item())
        with inference(), np.errstate(all="ignore"):
            state = VectorField(self.network, pdhg).follow(state, self.steps.item(), end)
            if self.until == 1:  # the network's last correction leaves some noise
                state = pdhg.run(state)
        point, duals = scaled.to_original(Iterate(*np.split(state, [problem.shape[1]])))
        return WarmStart(point=point, duals=duals)
