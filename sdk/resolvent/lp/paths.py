"""Path inequalities, for stock that is carried along a chain of balance rows with fixed charges.

They are those of Van Roy and Wolsey, *Valid inequalities and separation for uncapacitated fixed
charge networks*, 1985; in lot sizing, the (l, S) inequalities. Along a stretch of the chain, what
comes in meets the demand. An inflow whose switch is on is of no use beyond the demand that is still
to come, so that demand times the switch may stand in for it.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array, vstack

from resolvent.arrays import Bools, Floats, Ints, entry_rows
from resolvent.presolve.tightening import without_entries
from resolvent.problem import Problem

_LONGEST = 24  # rows in one stretch
_LEAST_VIOLATION = 1e-4  # of the demand
_SAFETY = 1e-9


@dataclass(frozen=True)
class Chains:
    """Balance rows as `inflows >= demand + outflows`, with each variable counted from its bound."""

    floor: Floats  # the variables' lower bounds
    demand: Floats
    before: Ints  # the row whose outflow is this one's stock; -1 if there is none
    switch: Ints  # for each variable, the integer that it is zero without; or -1
    stock: csr_array  # (rows, variables): that inflow
    switched: csr_array  # the inflows that have a switch
    others: csr_array

    @classmethod
    def find(cls, problem: Problem) -> Self | None:
        """None unless some rows with switched inflows pass stock on to each other."""
        switch = _switches(problem)
        matrix = problem.matrix
        has_floor = np.isfinite(problem.lower)
        is_usable = (abs(matrix) @ ~has_floor == 0) & (abs(matrix) @ (switch >= 0) > 0)
        at_least = np.flatnonzero(is_usable & np.isfinite(problem.row_lower))
        at_most = np.flatnonzero(is_usable & np.isfinite(problem.row_upper))
        terms = vstack([matrix[at_least], -matrix[at_most]], format="csr")
        floor = np.where(has_floor, problem.lower, 0.0)
        demand = np.r_[problem.row_lower[at_least], -problem.row_upper[at_most]] - terms @ floor
        is_fed = np.bincount(
            entry_rows(terms), (terms.data > 0) & (switch[terms.indices] >= 0), len(demand)
        )
        terms = terms[is_fed > 0]
        rows = entry_rows(terms)
        is_plain = (switch[terms.indices] < 0) & ~problem.integer[terms.indices]
        before, link = _links(terms, is_plain, np.r_[at_least, at_most][is_fed > 0])
        if not np.any(before >= 0):
            return None
        is_stock = np.arange(terms.nnz) == link[rows]
        is_switched = (terms.data > 0) & (switch[terms.indices] >= 0)
        is_other = (terms.data > 0) & ~is_switched & ~is_stock
        inflows = (without_entries(terms, ~kept) for kept in (is_stock, is_switched, is_other))
        return cls(floor, demand[is_fed > 0], before, switch, *inflows)

    def separate(self, point: Floats) -> tuple[csr_array, Floats]:
        """Rows `cuts @ x >= lower`: for each last row, the stretch that `point` breaks most."""
        value = point - self.floor
        stock = self.stock @ value
        others = self.others @ value
        row: Ints = np.arange(len(self.demand))  # that each stretch has gone back to
        last = row
        demand = np.zeros(len(row))
        supply = np.zeros(len(row))
        worst = np.full(len(row), _LEAST_VIOLATION)
        length = np.zeros(len(row), int)
        needed = np.zeros(len(row))
        first = row.copy()
        terms = []
        for depth in range(_LONGEST):
            demand[last] += self.demand[row]
            arcs = self.switched[row]
            owner = last[entry_rows(arcs)]
            useful = np.maximum(demand[owner], 0.0)
            on = self.switch[arcs.indices]
            by_switch = useful * point[on] < arcs.data * value[arcs.indices]
            columns = np.where(by_switch, on, arcs.indices)
            weights = np.where(by_switch, useful, arcs.data)
            supply += np.bincount(owner, weights * value[columns], len(supply))
            supply[last] += others[row]
            plain = self.others[row]
            terms.append((owner, columns, weights))
            terms.append((last[entry_rows(plain)], plain.indices, plain.data))
            violation = (demand[last] - supply[last] - stock[row]) / np.maximum(demand[last], 1e-9)
            is_worse = violation > worst[last]
            ends = last[is_worse]
            worst[ends] = violation[is_worse]
            length[ends] = depth + 1
            needed[ends] = demand[ends]
            first[ends] = row[is_worse]
            goes_on = self.before[row] >= 0
            last = last[goes_on]
            row = self.before[row[goes_on]]
            if not row.size:
                break
        depths = np.repeat(np.arange(len(terms)) // 2, [len(owner) for owner, _, _ in terms])
        owner, columns, weights = map(np.concatenate, zip(*terms, strict=True))
        inside = depths < length[owner]
        cuts = csr_array((weights[inside], (owner[inside], columns[inside])), self.stock.shape)
        cuts = (cuts + self.stock[first])[length > 0]
        return cuts, needed[length > 0] * (1 - _SAFETY) + cuts @ self.floor


def _switches(problem: Problem) -> Ints:
    """For each variable from zero, an integer from zero that a row `a x <= b y` ties it to."""
    matrix = problem.matrix
    switch = np.full(problem.shape[1], -1)
    for sign, side in ((1.0, problem.row_upper), (-1.0, problem.row_lower)):
        starts = matrix.indptr[:-1][(np.diff(matrix.indptr) == 2) & (side == 0)]
        for flow, on in ((starts, starts + 1), (starts + 1, starts)):
            x = matrix.indices[flow]
            y = matrix.indices[on]
            has_signs = (sign * matrix.data[flow] > 0) & (sign * matrix.data[on] < 0)
            from_zero = (problem.lower[x] == 0) & (problem.lower[y] == 0)
            ties = has_signs & from_zero & problem.integer[y]
            switch[x[ties]] = y[ties]
    return switch


def _links(terms: csr_array, is_plain: Bools, origin: Ints) -> tuple[Ints, Ints]:
    """For each row, the earliest other row that sends it an equal term, and the entry for it."""
    rows = entry_rows(terms)
    sender = np.full(terms.shape[1], -1)
    outgoing = np.flatnonzero(is_plain & (terms.data < 0))
    sender[terms.indices[outgoing]] = outgoing
    incoming = np.flatnonzero(is_plain & (terms.data > 0) & (sender[terms.indices] >= 0))
    sent = sender[terms.indices[incoming]]
    source = origin[rows[sent]]
    fits = (terms.data[sent] == -terms.data[incoming]) & (source != origin[rows[incoming]])
    latest_first = np.flatnonzero(fits)[np.argsort(-source[fits], kind="stable")]
    before, link = np.full((2, terms.shape[0]), -1)
    before[rows[incoming[latest_first]]] = rows[sent[latest_first]]
    link[rows[incoming[latest_first]]] = incoming[latest_first]
    return before, link
