"""An LP in units in which its coefficients, bounds and costs are all near one."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from resolvent.arrays import Floats, Ints, entry_rows, with_entries
from resolvent.lp.start import Iterate, limits, ranked_basis
from resolvent.problem import Problem

_PASSES = 4


@dataclass(frozen=True)
class Scaled:
    """A scaled LP, with the units that lead back to the original."""

    problem: Problem  # its matrix has a norm of at most one
    units: Iterate  # what one scaled unit of each value and dual is in the original

    @classmethod
    def of(cls, problem: Problem, balance: float = 1.0) -> Self:
        """Scale by Ruiz's equilibration, then Pock and Chambolle's, then by bounds and costs.

        The duals' unit is multiplied by `balance`.
        """
        m, n = problem.shape
        matrix = problem.matrix
        rows = entry_rows(matrix)
        columns = matrix.indices
        by_row = np.ones(m)
        by_column = np.ones(n)
        entries = matrix.data
        for combine in [np.maximum] * _PASSES + [np.add]:
            for factors, owners in ((by_row, rows), (by_column, columns)):
                sizes = np.zeros(len(factors))
                combine.at(sizes, owners, abs(entries))
                factors /= np.sqrt(np.where(sizes > 0, sizes, 1.0))
            entries = matrix.data * by_row[rows] * by_column[columns]
        primal = _usual_size(np.array(limits(problem)) * np.concatenate([1 / by_column, by_row]))
        dual = balance * _usual_size(problem.cost * by_column)
        scaled = replace(
            problem,
            cost=problem.cost * by_column / dual,
            offset=problem.offset / (primal * dual),
            matrix=with_entries(matrix, entries),
            row_lower=problem.row_lower * by_row / primal,
            row_upper=problem.row_upper * by_row / primal,
            lower=problem.lower / (by_column * primal),
            upper=problem.upper / (by_column * primal),
        )
        return cls(scaled, Iterate(by_column * primal, by_row * dual))

    def to_scaled(self, iterate: Iterate) -> Iterate:
        """An iterate of the original LP, in scaled units."""
        return Iterate(iterate.point / self.units.point, iterate.duals / self.units.duals)

    def to_original(self, iterate: Iterate) -> Iterate:
        """An iterate of the scaled LP, in the original's units."""
        return Iterate(iterate.point * self.units.point, iterate.duals * self.units.duals)

    def error(self, iterate: Iterate) -> float:
        """The root mean square of a projected gradient step, which is zero only at an optimum."""
        value, slope = self._values_and_slopes(iterate)
        lower, upper = limits(self.problem)
        step = value - np.clip(value - slope, lower, upper)
        return float(np.sqrt(np.mean(step**2)))

    def basis_near(self, iterate: Iterate) -> Ints:
        """A basis close to the iterate.

        Basic is what lies far from its bounds and has a small reduced cost.
        """
        value, slope = self._values_and_slopes(iterate)
        lower, upper = limits(self.problem)
        above = value - slope - lower
        below = upper - value + slope
        return ranked_basis(np.minimum(above, below), below < above, self.problem.shape[0])

    def _values_and_slopes(self, iterate: Iterate) -> tuple[Floats, Floats]:
        point, duals = self.to_scaled(iterate)
        lp = self.problem
        slopes = np.concatenate([lp.cost - duals @ lp.matrix, duals])
        return np.concatenate([point, lp.matrix @ point]), slopes


def _usual_size(numbers: Floats) -> float:
    """The geometric mean, which a few huge bounds do not carry away."""
    sizes = abs(numbers[np.isfinite(numbers) & (numbers != 0)])
    return float(np.exp(np.log(sizes).mean())) if sizes.size else 1.0
