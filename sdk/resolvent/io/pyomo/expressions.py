"""Pyomo expressions as arrays that follow the model's mutable parameters.

Pyomo's own walkers either evaluate the parameters, or lose the variables whose coefficient is
zero. So sums, products and quotients are walked here, and the rest is left to Pyomo.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from pyomo.core.expr import (
    DivisionExpression,
    LinearExpression,
    MonomialTermExpression,
    NegationExpression,
    ProductExpression,
    SumExpression,
)
from pyomo.core.expr.numvalue import native_types
from pyomo.core.expr.relational_expr import RelationalExpression
from pyomo.repn.linear import LinearRepnVisitor
from scipy.sparse import csr_array

from resolvent.arrays import Bools, Floats, Ints
from resolvent.errors import InputError

_EVALUATION_ERRORS = (ValueError, TypeError, ArithmeticError)


class Numbers:
    """A vector of which some entries are Pyomo expressions in parameters."""

    def __init__(self, items: Sequence[Any], names: Sequence[str], if_none: float = np.nan) -> None:
        """`names` says whose each entry is, for messages. `if_none` stands in for None."""
        self._names = names
        self._if_none = if_none
        self.expressions = {i: x for i, x in enumerate(items) if type(x) not in native_types}
        known = [if_none if x is None or type(x) not in native_types else x for x in items]
        self._known = np.array(known, float)

    def evaluate(self, needed: Bools | None = None) -> Floats:
        """The present values. One that cannot be had is an error if it is `needed`, else NaN."""
        numbers = self._known.copy()
        for place, expression in self.expressions.items():
            try:
                value = expression()
                numbers[place] = self._if_none if value is None else value
            except _EVALUATION_ERRORS as error:
                if needed is None or needed[place]:
                    owner = self._names[place]
                    raise InputError(f"{owner}: cannot evaluate {expression}: {error}") from None
                numbers[place] = np.nan
        return numbers


class Columns:
    """A model's variables in column order, and what its active expressions mention."""

    def __init__(self, variables: list[Any], names: list[str]) -> None:
        self.variables = variables
        self.names = names
        self.places = {id(variable): j for j, variable in enumerate(variables)}
        self.mentioned: list[Any] = []  # variables, in order and with repeats
        self.named_expressions: dict[int, Any] = {}

    def scan(self, expression: Any) -> bool:
        """Note what the expression mentions, and return whether it has a free variable."""
        has_free = False
        pending = [expression]
        while pending:
            node = pending.pop()
            if type(node) in native_types or not node.is_potentially_variable():
                continue
            if node.is_variable_type():
                self.mentioned.append(node)
                has_free = has_free or not node.fixed
            elif node.is_expression_type():
                if node.is_named_expression_type():
                    self.named_expressions[id(node)] = node
                pending += reversed(node.args)
        return has_free

    def close(self) -> Bools:
        """Add the variables that are declared outside the model; return which columns are used."""
        used = dict(zip(map(id, self.mentioned), self.mentioned, strict=True))
        for key, variable in used.items():
            if key not in self.places:
                self.places[key] = len(self.variables)
                self.variables.append(variable)
                self.names.append(variable.name)
        self.mentioned.clear()
        return np.array([key in used for key in self.places], bool)


class LinearRows:
    """Expressions as `matrix @ x + constants`. Fixed variables have their entries like any other.

    A part whose form depends on the parameters, such as `x**p` or an `Expr_if` that chooses
    between variables, is read anew at each evaluation.
    """

    def __init__(self, bodies: Sequence[Any], names: Sequence[str], columns: Columns) -> None:
        self._names = names
        self._columns = columns
        self._variables: list[Any] = []
        self._coefficients: list[Any] = []
        self._constants: list[Any] = []
        self._reread: list[tuple[int, Any]] = []
        ends = [(0, 0)]
        for row, body in enumerate(bodies):
            self._collect(row, body)
            ends.append((len(self._variables), len(self._constants)))
        counts = np.diff(ends, axis=0).T
        self._entry_rows, self._constant_rows = (np.arange(len(bodies)).repeat(n) for n in counts)
        owners = np.array(names, object)
        self._entries = Numbers(self._coefficients, owners[self._entry_rows].tolist())
        self._summands = Numbers(self._constants, owners[self._constant_rows].tolist())

    @cached_property
    def _entry_columns(self) -> Ints:
        """Found at first use, since later rows may still add columns."""
        places = self._columns.places
        return np.array([places[id(variable)] for variable in self._variables], int)

    def evaluate(self) -> tuple[csr_array, Floats]:
        """The matrix and the constants at the parameters' present values."""
        places = self._columns.places
        constants = np.zeros(len(self._names))
        np.add.at(constants, self._constant_rows, self._summands.evaluate())
        rows: list[int] = []
        columns: list[int] = []
        entries: list[float] = []
        walker = _PresentValues({})
        for row, part in self._reread:
            constant, coefficients = _linear_today(part, walker, self._names[row])
            constants[row] += constant
            rows += [row] * len(coefficients)
            columns += [places[key] for key in coefficients]
            entries += coefficients.values()
        pattern = (
            np.append(self._entry_rows, rows).astype(np.int32),
            np.append(self._entry_columns, columns).astype(np.int32),
        )
        shape = len(constants), len(places)
        return csr_array((np.append(self._entries.evaluate(), entries), pattern), shape), constants

    def _collect(self, row: int, body: Any) -> None:
        columns = self._columns
        pending = [(1, body)]
        while pending:
            factor, node = pending.pop()
            if type(node) is LinearExpression:
                self._collect_terms(factor, node.args)
            elif (
                type(node) in native_types
                or type(node) is MonomialTermExpression
                or node.is_variable_type()
                or not node.is_potentially_variable()
            ):
                self._collect_terms(factor, (node,))
            elif isinstance(node, SumExpression):
                pending += [(factor, term) for term in reversed(node.args)]
            elif isinstance(node, NegationExpression):
                pending.append((-factor, node.arg(0)))
            elif node.is_named_expression_type():
                if node.arg(0) is None:
                    raise InputError(f"{self._names[row]} uses {node.name}, which is empty")
                columns.named_expressions[id(node)] = node
                pending.append((factor, node.arg(0)))
            elif isinstance(node, ProductExpression) and not columns.scan(node.arg(0)):
                pending.append((factor * node.arg(0), node.arg(1)))
            elif isinstance(node, ProductExpression) and not columns.scan(node.arg(1)):
                pending.append((factor * node.arg(1), node.arg(0)))
            elif isinstance(node, DivisionExpression) and not columns.scan(node.arg(1)):
                pending.append((_quotient(factor, node.arg(1)), node.arg(0)))
            elif columns.scan(node):
                self._reread.append((row, factor * node))
            else:
                self._constants.append(factor * node)

    def _collect_terms(self, factor: Any, terms: Sequence[Any]) -> None:
        """Each term is a variable, a variable with its coefficient, or a constant."""
        is_scaled = type(factor) is not int or factor != 1
        for term in terms:
            if type(term) is MonomialTermExpression:
                coefficient, variable = term.args
            elif type(term) not in native_types and term.is_variable_type():
                coefficient = 1
                variable = term
            else:
                self._constants.append(factor * term if is_scaled else term)
                continue
            self._coefficients.append(factor * coefficient if is_scaled else coefficient)
            self._variables.append(variable)
            self._columns.mentioned.append(variable)


class _PresentValues(LinearRepnVisitor):
    """Pyomo's linear walker, which by itself fails on a comparison of parameters alone."""

    def beforeChild(self, node: Any, child: Any, child_idx: int) -> tuple[bool, Any]:
        if isinstance(child, RelationalExpression):
            return True, None
        return super().beforeChild(node, child, child_idx)


def _quotient(factor: Any, divisor: Any) -> Any:
    """A division by zero is put off until evaluation, which names the row."""
    is_zero = type(divisor) in native_types and divisor == 0
    return DivisionExpression((factor, divisor)) if is_zero else factor / divisor


def _linear_today(part: Any, walker: _PresentValues, owner: str) -> tuple[float, dict[int, float]]:
    """The constant, and the coefficients by their variables' ids."""
    try:
        terms = walker.walk_expression(part)
        if terms.nonlinear is None:
            return float(terms.constant), {key: float(x) for key, x in terms.linear.items()}
    except _EVALUATION_ERRORS as error:
        raise InputError(f"{owner}: cannot evaluate {str(part)[:80]}: {error}") from None
    raise InputError(f"{owner} is nonlinear: it holds {str(terms.nonlinear)[:80]}")
