"""The linear system of an interior-point step, on SuperLU."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import block_array, csc_array, csr_array, eye_array
from scipy.sparse.linalg import SuperLU, splu

from resolvent.arrays import Floats, entry_rows

_REGULARISATION = 1e-8
_REFINEMENTS = 4
_ACCURACY = 1e-10

Solve = Callable[[Floats, Floats], tuple[Floats, Floats]]


class NewtonSystem:
    """Solves `-weights * u + matrix.T @ v = first` and `matrix @ u = second`.

    A small shift of the diagonal makes the system quasi-definite even with free variables or
    dependent rows. Any order of pivots then works, so one sparse order serves every step.
    """

    def __init__(self, matrix: csr_array) -> None:
        m, self._n = matrix.shape
        whole = block_array([[-eye_array(self._n), matrix.T], [matrix, eye_array(m)]], format="csc")
        self._places = _factorised(whole, "MMD_AT_PLUS_A").perm_c
        self._order = np.argsort(self._places)
        self._whole = whole[self._order][:, self._order]
        self._whole.sort_indices()
        self._diagonal = np.flatnonzero(self._whole.indices == entry_rows(self._whole))
        self._shift = np.where(self._order < self._n, -_REGULARISATION, _REGULARISATION)

    def factorise(self, weights: Floats) -> Solve:
        """Factorise the system for these weights, and return the function that solves it.

        The result holds until the next call. Raises FloatingPointError if it is singular.
        """
        diagonal = np.concatenate([-weights, np.zeros(len(self._order) - self._n)])
        self._whole.data[self._diagonal] = diagonal[self._order] + self._shift
        factors = _factorised(self._whole, "NATURAL")

        def solve(first: Floats, second: Floats) -> tuple[Floats, Floats]:
            sides = np.concatenate([first, second])[self._order]
            solution = factors.solve(sides)
            tolerance = _ACCURACY * abs(sides).max()
            for _ in range(_REFINEMENTS):
                residual = sides - self._whole @ solution
                if abs(residual).max() <= tolerance:
                    break
                solution += factors.solve(residual)
            solution = solution[self._places]
            return solution[: self._n], solution[self._n :]

        return solve


def _factorised(matrix: csc_array, order: str) -> SuperLU:
    try:
        return splu(matrix, order, 0.0, relax=1, panel_size=1, options={"SymmetricMode": True})
    except RuntimeError as error:
        raise FloatingPointError(error) from None
