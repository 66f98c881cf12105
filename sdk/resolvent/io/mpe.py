"""The most probable explanation (MPE) of a graphical model, as a MILP over its local polytope."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Integral

import numpy as np
from scipy.sparse import coo_array

from resolvent.arrays import Floats, Ints
from resolvent.errors import InputError
from resolvent.problem import Problem
from resolvent.result import Result

_STATE = re.compile(r"state\((\d+),(\d+)\)")  # a name that MPS and LP files keep as it is


@dataclass(frozen=True)
class GraphicalModel:
    """A product of factors. In each flat table, the scope's last variable changes fastest."""

    states: Ints  # how many each variable has
    scopes: Sequence[Sequence[int]]
    tables: Sequence[Floats]

    def query(self, evidence: Mapping[int, int], name: str = "model") -> Problem:
        """Maximise the natural log of the product. Evidence changes only the bounds."""
        lower = self._problem.lower.copy()
        upper = self._problem.upper.copy()
        first = _starts(self.states)
        for variable, state in evidence.items():
            self._check_observation(variable, state)
            column = first[variable] + state
            lower[column] = upper[column]  # zero if the state is impossible: then none is left
            upper[first[variable] : column] = 0
            upper[column + 1 : first[variable + 1]] = 0
        return replace(self._problem, lower=lower, upper=upper, name=name)

    def _check_observation(self, variable: int, state: int) -> None:
        if not (isinstance(variable, Integral) and 0 <= variable < len(self.states)):
            raise InputError(
                f"the evidence names the variable {variable!r}, "
                f"but the model has 0 to {len(self.states) - 1}"
            )
        if not (isinstance(state, Integral) and 0 <= state < self.states[variable]):
            raise InputError(
                f"the evidence gives variable {variable} the state {state!r}, "
                f"but it has 0 to {self.states[variable] - 1}"
            )

    @cached_property
    def _problem(self) -> Problem:
        """A binary for each state, and a share for each nonzero entry of a factor on two or more.

        The rows give each variable one state, and make each factor's shares add up to the
        binaries of each of its variables. Whole binaries then leave only one entry its share.
        """
        states = self.states
        first = _starts(self.states)
        # A variable with one state changes nothing in a table. A constant hangs on variable 0.
        scopes = [[v for v in scope if states[v] > 1] for scope in self.scopes]
        tables = [
            table if scope else table.repeat(states[0])
            for table, scope in zip(self.tables, scopes, strict=True)
        ]
        scopes = [scope or [0] for scope in scopes]
        arity = np.array([len(scope) for scope in scopes], dtype=int)
        members = np.array([v for scope in scopes for v in scope], dtype=int)
        factor, position = _owners(np.array([len(table) for table in tables], dtype=int))
        value = np.concatenate([[], *tables])
        log = np.log(np.where(value > 0, value, 1.0))

        unary = arity[factor] == 1
        only_member = members[_starts(arity)[factor[unary]]]
        state = first[only_member] + position[unary]
        cost = np.bincount(state, log[unary], first[-1])
        possible = np.bincount(state, value[unary] == 0, first[-1]) == 0

        shared = ~unary & (value > 0)
        factor = factor[shared]
        position = position[shared]
        tied = np.where(arity.repeat(arity) > 1, states[members], 0)  # rows for each member
        first_row = len(states) + _starts(tied)
        variable, variable_state = _owners(states)
        member, member_state = _owners(tied)
        terms = [
            (variable, np.arange(first[-1]), 1.0),
            (first_row[member] + member_state, first[members[member]] + member_state, -1.0),
        ]
        rest = position.copy()
        last_member = _starts(arity)[factor + 1] - 1
        for back in range(arity.max(initial=0)):
            entry = np.flatnonzero(arity[factor] > back)
            member = last_member[entry] - back
            rest[entry], member_state = np.divmod(rest[entry], states[members[member]])
            terms.append((first_row[member] + member_state, first[-1] + entry, 1.0))
        rows, columns, signs = np.hstack([np.broadcast_arrays(*term) for term in terms])

        shape = first_row[-1], first[-1] + len(factor)
        total = np.arange(shape[0]) < len(states)
        return Problem.from_arrays(
            np.r_[cost, log[shared]],
            coo_array((signs, (rows.astype(int), columns.astype(int))), shape),
            total,
            total,
            upper=np.r_[possible, np.ones(len(factor))],
            integer=np.arange(shape[1]) < first[-1],
            maximize=True,
            names=[
                *map("state({},{})".format, variable.tolist(), variable_state.tolist()),
                *map("entry({},{})".format, factor.tolist(), position.tolist()),
            ],
        )


def assignment(result: Result) -> dict[int, int]:
    """The state of each variable, observed ones included, in the solution of an MPE query."""
    values = result.require_solution().values
    shares = {found: values[found[0]] for found in map(_STATE.fullmatch, values) if found}
    if not shares or not all(share in (0, 1) for share in shares.values()):
        raise InputError("the result is not the whole-number solution of an MPE query")
    return dict(sorted((int(found[1]), int(found[2])) for found in shares if shares[found]))


def _starts(counts: Ints) -> Ints:
    """Where each group of items begins, and then where the last one ends."""
    return np.r_[0, np.cumsum(counts)]


def _owners(counts: Ints) -> tuple[Ints, Ints]:
    """Each item's group, and its place in that group."""
    owner = np.repeat(np.arange(len(counts)), counts)
    return owner, np.arange(len(owner)) - _starts(counts)[owner]
