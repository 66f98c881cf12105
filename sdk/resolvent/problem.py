"""A mixed-integer linear program, as frozen sparse arrays with names."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array, vstack

from resolvent.arrays import Bools, Floats, Ints, entry_rows
from resolvent.errors import InputError

INFINITE = 1e20  # solvers read anything this large as infinite
LARGEST_COEFFICIENT = 1e15


@dataclass(frozen=True, eq=False, repr=False)
class Problem:
    """Optimise `cost @ x + offset` with `row_lower <= matrix @ x <= row_upper` and bounds on x.

    A `semi` variable is either zero or within its bounds. Build one with `from_arrays`, or with
    `resolvent.as_problem` from a Pyomo model or a file.
    """

    cost: Floats
    matrix: csr_array
    row_lower: Floats
    row_upper: Floats
    lower: Floats
    upper: Floats
    integer: Bools
    semi: Bools
    names: tuple[str, ...]
    row_names: tuple[str, ...]
    offset: float = 0.0
    maximize: bool = False
    name: str = "model"

    def __post_init__(self) -> None:
        self.matrix.sum_duplicates()  # or SciPy would sort the frozen entries later
        for value in (*vars(self).values(), self.matrix.data):
            if isinstance(value, np.ndarray):
                value.flags.writeable = False

    @classmethod
    def from_arrays(
        cls,
        cost: ArrayLike,
        matrix: Any = None,
        row_lower: ArrayLike = -np.inf,
        row_upper: ArrayLike = np.inf,
        lower: ArrayLike = 0.0,
        upper: ArrayLike = np.inf,
        integer: ArrayLike = False,
        *,
        semi: ArrayLike = False,
        offset: float = 0.0,
        maximize: bool = False,
        names: Sequence[str] | None = None,
        row_names: Sequence[str] | None = None,
        name: str = "model",
    ) -> Self:
        """Copy and validate the arrays. `matrix` is dense or sparse; scalars are broadcast."""
        n = np.size(cost)
        sparse = csr_array((0, n) if matrix is None else matrix, dtype=float, copy=True)
        if sparse.ndim != 2 or sparse.shape[1] != n:
            raise InputError(f"matrix has shape {sparse.shape}, but cost has {n} entries")
        sparse.sum_duplicates()
        sparse.eliminate_zeros()
        m = sparse.shape[0]
        problem = cls(
            cost=_vector("cost", cost, n),
            matrix=sparse,
            row_lower=_bounds("row_lower", row_lower, m),
            row_upper=_bounds("row_upper", row_upper, m),
            lower=_bounds("lower", lower, n),
            upper=_bounds("upper", upper, n),
            integer=_vector("integer", integer, n) != 0,
            semi=_vector("semi", semi, n) != 0,
            names=_names("variable", names, n, "x"),
            row_names=_names("row", row_names, m, "r"),
            offset=float(offset),
            maximize=bool(maximize),
            name=name,
        )
        problem._refuse_bad_numbers()
        return problem

    @property
    def shape(self) -> tuple[int, int]:
        """The number of rows, and the number of variables."""
        return self.matrix.shape

    @property
    def is_lp(self) -> bool:
        """Whether no variable is integer or semi-continuous."""
        return not (self.integer.any() or self.semi.any())

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the problem's numbers, whatever its names."""
        digest = hashlib.sha256(repr((self.shape, self.offset, self.maximize)).encode())
        entries = (self.matrix.data, self.matrix.indices, self.matrix.indptr)
        limits = (self.row_lower, self.row_upper, self.lower, self.upper)
        for array in (self.cost, self.integer, self.semi, *entries, *limits):
            digest.update(array.astype(float).tobytes())
        return digest.hexdigest()[:32]

    def objective(self, point: Floats) -> float:
        """The objective's value at this point, constant included."""
        # Not a dot product: BLAS would start threads that nobody asked for.
        return float((self.cost * point).sum()) + self.offset

    def with_rows(self, matrix: csr_array, lower: Floats, upper: Floats) -> Self:
        """This problem with more rows."""
        first = self.shape[0]
        return replace(
            self,
            matrix=vstack([self.matrix, matrix], format="csr"),
            row_lower=np.r_[self.row_lower, lower],
            row_upper=np.r_[self.row_upper, upper],
            row_names=(*self.row_names, *(f"_row{first + i}" for i in range(len(lower)))),
        )

    def with_only_rows(self, rows: Ints) -> Self:
        """This problem with these rows alone, in the order given."""
        return replace(
            self,
            matrix=self.matrix[rows],
            row_lower=self.row_lower[rows],
            row_upper=self.row_upper[rows],
            row_names=tuple(map(self.row_names.__getitem__, rows.tolist())),
        )

    def with_columns(self, cost: Floats, lower: Floats, upper: Floats, integer: bool) -> Self:
        """This problem with more variables, which are in no row yet."""
        m, n = self.shape
        count = len(cost)
        old = self.matrix
        return replace(
            self,
            cost=np.r_[self.cost, cost],
            matrix=csr_array((old.data, old.indices, old.indptr), (m, n + count)),
            lower=np.r_[self.lower, lower],
            upper=np.r_[self.upper, upper],
            integer=np.r_[self.integer, np.full(count, integer)],
            semi=np.r_[self.semi, np.full(count, False)],
            names=(*self.names, *(f"_column{n + j}" for j in range(count))),
        )

    def __repr__(self) -> str:
        m, n = self.shape
        return f"<Problem {self.name!r}: {n} variables ({self.integer.sum()} integer), {m} rows>"

    def _refuse_bad_numbers(self) -> None:
        if not np.isfinite(self.offset):
            raise InputError(f"the objective has the constant {self.offset}")
        for j in np.flatnonzero(~(abs(self.cost) < INFINITE)):
            raise InputError(f"the objective has the coefficient {self.cost[j]} on {self.names[j]}")
        for k in np.flatnonzero(~(abs(self.matrix.data) < LARGEST_COEFFICIENT)):
            raise InputError(
                f"{self.row_names[entry_rows(self.matrix)[k]]} has the coefficient "
                f"{self.matrix.data[k]} on {self.names[self.matrix.indices[k]]}; "
                f"coefficients must be numbers below {LARGEST_COEFFICIENT:g}"
            )
        for names, low, high in (
            (self.names, self.lower, self.upper),
            (self.row_names, self.row_lower, self.row_upper),
        ):
            for i in np.flatnonzero(~((low < np.inf) & (high > -np.inf))):
                raise InputError(f"{names[i]} has the bounds [{low[i]}, {high[i]}]")


def _vector(label: str, values: ArrayLike, size: int) -> Floats:
    try:
        return np.broadcast_to(np.asarray(values, dtype=float), size).copy()
    except (ValueError, TypeError):
        raise InputError(f"{label} must be one number or {size} numbers") from None


def _bounds(label: str, values: ArrayLike, size: int) -> Floats:
    bounds = _vector(label, values, size)
    return np.where(abs(bounds) >= INFINITE, np.copysign(np.inf, bounds), bounds)


def _names(kind: str, names: Sequence[str] | None, size: int, prefix: str) -> tuple[str, ...]:
    if names is None:
        return tuple(f"{prefix}{i}" for i in range(size))
    if len(names) != size:
        raise InputError(f"{len(names)} names were given for {size} {kind}s")
    if len(set(names)) < size:
        raise InputError(f"two {kind}s are named {Counter(names).most_common(1)[0][0]}")
    return tuple(names)
