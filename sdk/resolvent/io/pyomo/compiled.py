"""A Pyomo model as a Problem, and a solution back into the model."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np
import pyomo.core as pyo
from scipy.sparse import csr_array

from resolvent.arrays import Bools, Floats
from resolvent.errors import InputError
from resolvent.io.pyomo.components import (
    Structure,
    expand_templates,
    named_members,
    refuse_unsupported,
)
from resolvent.io.pyomo.expressions import Columns, LinearRows, Numbers
from resolvent.io.pyomo.solution import PyomoSolution
from resolvent.problem import INFINITE, Problem
from resolvent.result import Result


class CompiledModel:
    """A Pyomo model walked once. `problem()` then follows its mutable parameters cheaply.

    After any other change (bounds, fixings, components), `problem()` walks the model again.
    Every variable gets a column, even a fixed or unused one, so columns keep their places between
    instances. A variable is unused if no active constraint or objective mentions it.
    """

    _structure: Structure | None
    _latest: Problem | None

    def __init__(self, model: pyo.Block) -> None:
        self.model = model
        self._compile()

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy is compiled anew, because variables are known here by their ids."""
        return type(self), (self.model,)

    def problem(self) -> Problem:
        """The model as it is now."""
        if self._structure is None or self._structure.has_changed():
            self._compile()
        lower, upper, integer = self._domains()
        fixed_values = np.where(self._is_fixed, lower, 0.0)
        matrix, constants = self._without_fixed(self._rows, fixed_values)
        cost, offset = self._without_fixed(self._cost, fixed_values)
        for i in np.flatnonzero(~np.isfinite(constants)):
            raise InputError(f"{self._row_names[i]} has the constant {constants[i]}")
        problem = Problem.from_arrays(
            cost.sum(axis=0),
            matrix,
            self._row_lower.evaluate() - constants,
            self._row_upper.evaluate() - constants,
            lower,
            upper,
            integer,
            offset=offset.sum(),
            maximize=self.objective is not None and self.objective.sense == pyo.maximize,
            names=self._names,
            row_names=self._row_names,
            name=self.model.name,
        )
        self._latest = problem
        return problem

    def solution(self, values: Mapping[str, float], duals: Mapping[str, float]) -> PyomoSolution:
        """A solution of the latest `problem()`, in terms of the model's own components."""
        return PyomoSolution(
            self.model,
            self._latest or self.problem(),
            self.variables,
            self.constraints,
            self._is_used,
            self._is_fixed,
            values,
            duals,
        )

    def load(self, values: Mapping[str, float], duals: Mapping[str, float]) -> None:
        """Load a solution of the latest `problem()`. Variables that get no value turn stale."""
        self.solution(values, duals).load()

    def without_unused(self, result: Result) -> Result:
        """The result with no values for the unused variables, which the solve did not decide."""
        if self._is_used.all() or not result.values:
            return result
        used = compress(self._names, self._is_used)
        return replace(result, values={name: result.values[name] for name in used})

    def start(self) -> dict[str, float]:
        """The values that the used variables hold now, by name."""
        used = compress(zip(self._names, self.variables, strict=True), self._is_used)
        return {name: variable.value for name, variable in used if variable.value is not None}

    def _compile(self) -> None:
        self._structure = None  # until the walk has succeeded
        self._latest = None
        refuse_unsupported(self.model)
        columns = Columns(*named_members(self.model, pyo.Var, active=None))
        self._read_rows(columns)
        self._read_objective(columns)
        self._is_used = columns.close()
        self.variables = columns.variables
        self._names = columns.names
        self._read_variables()
        self._structure = Structure(self.model, self.variables, columns.named_expressions.values())

    def _read_rows(self, columns: Columns) -> None:
        self.constraints, self._row_names = named_members(self.model, pyo.Constraint, active=True)
        expand_templates(self.constraints)
        lower = []
        bodies = []
        upper = []
        for constraint, name in zip(self.constraints, self._row_names, strict=True):
            try:
                low, body, high = constraint.to_bounded_expression()
            except ValueError as error:
                raise InputError(f"{name}: {error}") from None
            lower.append(low)
            bodies.append(body)
            upper.append(high)
        self._rows = LinearRows(bodies, self._row_names, columns)
        self._row_lower = Numbers(lower, self._row_names, -np.inf)
        self._row_upper = Numbers(upper, self._row_names, np.inf)
        for bound in (*self._row_lower.expressions.values(), *self._row_upper.expressions.values()):
            columns.scan(bound)  # a range may end at a fixed variable or a named expression

    def _read_objective(self, columns: Columns) -> None:
        objectives, names = named_members(self.model, pyo.Objective, active=True)
        if len(objectives) > 1:
            raise InputError(f"several objectives are active ({', '.join(names)}); keep one")
        expand_templates(objectives)
        self.objective = objectives[0] if objectives else None
        self._cost = LinearRows(objectives, names, columns)

    def _read_variables(self) -> None:
        variables = self.variables
        one_for_each_domain = {id(variable.domain): variable for variable in variables}
        intervals = {key: _interval(variable) for key, variable in one_for_each_domain.items()}
        ranges = np.array([intervals[id(variable.domain)] for variable in variables], float)
        self._domain_lower, self._domain_upper, steps = ranges.reshape(-1, 3).T
        self._is_integer = steps == 1
        self._is_fixed = np.array([variable.fixed for variable in variables], bool)
        for j in np.flatnonzero(np.isnan(steps) & self._is_used & ~self._is_fixed):
            name = self._names[j]
            raise InputError(f"the domain of {name} is not a range of reals or of integers")
        self._lower = Numbers([variable._lb for variable in variables], self._names, -np.inf)
        self._upper = Numbers([variable._ub for variable in variables], self._names, np.inf)

    def _domains(self) -> tuple[Floats, Floats, Bools]:
        """Each column's bounds, and whether it is an integer."""
        is_decided = self._is_used & ~self._is_fixed
        lower = np.maximum(self._lower.evaluate(needed=is_decided), self._domain_lower)
        upper = np.minimum(self._upper.evaluate(needed=is_decided), self._domain_upper)
        for j in np.flatnonzero(self._is_fixed).tolist():
            value = self.variables[j].value
            if value is None and self._is_used[j]:
                raise InputError(f"{self._names[j]} is fixed but has no value")
            lower[j] = upper[j] = np.nan if value is None else value
        is_whole_number = (lower == upper) & (lower == lower.round())
        integer = self._is_integer & (is_whole_number | ~self._is_fixed)

        # An unused variable's column gets bounds that some value meets, whatever its own are.
        is_rounded = integer & ~self._is_used
        lower = np.where(is_rounded, np.ceil(lower), lower)
        upper = np.where(is_rounded, np.floor(upper), upper)
        is_met = (lower <= upper) & (lower < INFINITE) & (upper > -INFINITE)
        lower, upper = np.where(self._is_used | is_met, [lower, upper], 0.0)

        # With no integer left to choose, the model is an LP, and has duals.
        has_choice = (integer & self._is_used & ~is_whole_number).any()
        return lower, upper, integer & has_choice

    def _without_fixed(self, rows: LinearRows, fixed_values: Floats) -> tuple[csr_array, Floats]:
        """The rows' matrix and constants, with the fixed variables' terms among the constants."""
        matrix, constants = rows.evaluate()
        is_constant = self._is_fixed[matrix.indices]
        if is_constant.any():
            terms = matrix.copy()
            terms.data[~is_constant] = 0.0
            constants += terms @ fixed_values
            matrix.data[is_constant] = 0.0
        return matrix, constants


def _interval(variable: Any) -> tuple[float, float, float]:
    """The ends and step of its domain: 0 for reals, 1 for integers; all NaN for any other set."""
    is_integer = variable.is_integer()
    if not (is_integer or variable.is_continuous()):
        return np.nan, np.nan, np.nan
    low, high = variable.domain.bounds()
    return -np.inf if low is None else low, np.inf if high is None else high, is_integer
