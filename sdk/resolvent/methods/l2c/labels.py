"""The labels of `l2c`: a good solution, and the solver's effort once parts of it are fixed."""

from dataclasses import dataclass

import numpy as np

from resolvent.arrays import Bools, Floats
from resolvent.checkpoints import Arrays, matrix_arrays
from resolvent.engine.solver import Solver
from resolvent.methods.l2c.query import Query
from resolvent.problem import Problem
from resolvent.solvers import get_backend
from resolvent.training.context import SolveOptions
from resolvent.training.labels import careful_solution

_CANDIDATES = 6
_DECIDED = 0.5  # of the integers, before a candidate is added: enough to make its solve short
_EFFORT_SHARE = 0.2  # of one model's seconds
_NODES = 50


@dataclass(frozen=True)
class Labeller:
    """Solves one model, then measures the effort that fixing each of a few candidates leaves."""

    seconds: float  # for one model

    def __call__(
        self, problem: Problem, solve_options: SolveOptions, deadline: float
    ) -> Arrays | None:
        record = solve_options.record(problem, min(self.seconds, solve_options.seconds(deadline)))
        vertices = careful_solution(record, solve_options, None)
        if record.point is None or not vertices:
            return None if record.must_stop() else {}
        query = Query.of(vertices[0])
        rng = np.random.default_rng(int(problem.fingerprint, 16))
        decided = query.is_open & (rng.random(len(query.below)) < _DECIDED)
        open_ones = rng.permutation(np.flatnonzero(query.is_open & ~decided))
        is_whole = abs(vertices[0].point - record.point)[open_ones] < 1e-6
        candidates = open_ones[np.argsort(is_whole, kind="stable")][:_CANDIDATES]
        if not candidates.size:
            return {}
        seconds = _EFFORT_SHARE * self.seconds / _CANDIDATES
        columns = np.arange(len(decided))
        efforts = [
            _effort(record.problem, record.point, decided | (columns == j), solve_options, seconds)
            for j in candidates
        ]
        return {
            **{name: array for name, array in query._asdict().items() if name != "matrix"},
            **matrix_arrays(query.matrix),
            "solution": record.point,
            "root_gap": np.array(abs(1 - vertices[0].objective / (record.objective or 1e-9))),
            "is_proven": np.array(record.is_proven()),
            "decided": decided,
            "candidates": candidates,
            "efforts": np.array(efforts),
        }


def _effort(
    problem: Problem, point: Floats, fixed: Bools, solve_options: SolveOptions, seconds: float
) -> Floats:
    """Simplex iterations, which stand in for time without its noise; nodes; and the objective."""
    lower, upper = np.where(fixed, point, [problem.lower, problem.upper])
    record = solve_options.record(problem, seconds)
    backend = get_backend(solve_options.solver)
    Solver(backend, record, 1, solve_options.seed, backend.lean, {}).explore(
        problem, lower, upper, _NODES
    )
    loss = (record.objective - problem.objective(point)) / (abs(problem.objective(point)) + 1e-9)
    return np.array([np.log1p(record.iterations), np.log1p(record.nodes), min(loss, 1.0)])
