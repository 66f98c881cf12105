"""The paths that the flows learn, each from a perturbed start to an LP's optimum."""

import itertools
from dataclasses import dataclass

import numpy as np

from resolvent.arrays import Floats
from resolvent.checkpoints import Arrays
from resolvent.engine.record import Record
from resolvent.lp import runs
from resolvent.lp.interior import InteriorPoint, State, shifted
from resolvent.lp.residuals import KKTResiduals
from resolvent.lp.scaling import Scaled
from resolvent.lp.start import Iterate
from resolvent.methods.flow.convergence import share_at, source
from resolvent.problem import Problem
from resolvent.training.context import SolveOptions

KNOTS = np.linspace(0.0, 1.0, 33)  # the clocks at which a path is kept
_NOISE = 0.1  # in scaled units
_DAMPED_UNTIL = 1e-4  # the residuals below which the rest of a path is too short to matter
_FIRST_STRIDES = (1,) * 10 + (5,) * 8  # ADMM covers most of its way in these


@dataclass(frozen=True)
class Tracer:
    """Traces one LP's path, as (KNOTS, variables + rows) in the problem's own units."""

    path: str
    damping: float

    def __call__(
        self, problem: Problem, solve_options: SolveOptions, deadline: float
    ) -> Arrays | None:
        record = solve_options.record(problem, solve_options.seconds(deadline))
        rng = np.random.default_rng([solve_options.seed, int(problem.fingerprint, 16)])
        if not problem.matrix.nnz:
            return {}
        scaled = Scaled.of(record.problem)
        try:
            with np.errstate(all="ignore"):
                iterates = self._iterates(record, scaled, rng)
        except FloatingPointError:
            iterates = []
        if not iterates:
            return None if record.must_stop() else {}
        units = np.concatenate(scaled.units)
        states = np.array([np.concatenate(iterate) for iterate in iterates]) / units
        return {"path": (_by_length(states) * units).astype("f4")}

    def _iterates(self, record: Record, scaled: Scaled, rng: np.random.Generator) -> list[Iterate]:
        """The iterates along the path; none at all for an LP without an optimum."""
        method = InteriorPoint(scaled)
        state = method.cold_start()
        if self.path == "ipm":
            noisy = State(*(part + rng.normal(0, _NOISE, len(part)) for part in state))
            return _interior(record, method, shifted(noisy), self.damping)
        optimum = _interior(record, method, state, 1.0)[-1:]
        if not optimum:
            return []
        plain = scaled.to_scaled(source(self.path, scaled))
        start = scaled.to_original(Iterate(*(v + rng.normal(0, _NOISE, len(v)) for v in plain)))
        if self.path == "ot":
            return [start, *optimum]
        steps = runs.admm(record, start, _FIRST_STRIDES)
        in_time = itertools.takewhile(lambda _: not record.must_stop(), steps)
        iterates = [step.iterate for step in in_time]
        return [] if record.must_stop() else iterates + optimum


def _interior(record: Record, method: InteriorPoint, state: State, damping: float) -> list[Iterate]:
    """The damped interior-point iterates from `state`; none unless they converge."""
    kkt = KKTResiduals(record.problem)
    iterates = []
    for _ in range(int(runs.CAPS["ipm"] / damping)):
        iterates.append(method.iterate(state))
        worst = kkt.measure(iterates[-1]).worst
        if worst <= runs.IPM_TOLERANCE:
            return iterates
        if record.must_stop() or not iterates[-1].is_finite:
            break
        state = method.step(state, damping if worst > _DAMPED_UNTIL else 1.0)
    return []


def _by_length(states: Floats) -> Floats:
    """The states at each knot's share of the arc length."""
    lengths = np.r_[0.0, np.linalg.norm(np.diff(states, axis=0), axis=1).cumsum()]
    places = np.interp(share_at(KNOTS) * lengths[-1], lengths, np.arange(len(states)))
    return np.array([between(states, place) for place in places])


def between(states: Floats, place: float) -> Floats:
    """The state at an index that need not be whole."""
    before = int(place)
    after = min(int(place) + 1, len(states) - 1)
    return states[before] + (place - before) * (states[after] - states[before])
