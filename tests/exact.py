"""Small badly scaled models, and their optima by enumeration in rational arithmetic."""

import itertools
from fractions import Fraction

import numpy as np

import resolvent as rv


def exact_optimum(problem):
    """The optimum as a Fraction, or None. Every variable needs a lower bound, integers both."""
    sign = -1 if problem.maximize else 1
    whole, free = np.flatnonzero(problem.integer), np.flatnonzero(~problem.integer)
    dense = np.vstack([problem.matrix.toarray(), np.eye(len(problem.cost))[free]])
    lower = np.r_[problem.row_lower, problem.lower[free]]
    upper = np.r_[problem.row_upper, problem.upper[free]]
    rows = [
        ([*map(Fraction, row)], Fraction(side))
        for row, side in zip([*dense, *-dense], [*upper, *-lower], strict=True)
        if np.isfinite(side)
    ]
    cost = [Fraction(sign * c) for c in problem.cost]
    ranges = (range(int(problem.lower[j]), int(problem.upper[j]) + 1) for j in whole)
    found = []
    for values in itertools.product(*ranges):
        held = list(zip(whole, values, strict=True))
        rest = [([row[j] for j in free], b - sum(row[j] * v for j, v in held)) for row, b in rows]
        least = _least([cost[j] for j in free], rest)
        if least is not None:
            found.append(least + sum(cost[j] * v for j, v in held))
    return sign * min(found) + Fraction(problem.offset) if found else None


def _least(cost, rows):
    """Fourier-Motzkin elimination of all but the objective, from rows `terms @ x <= side`."""
    rows = {((*terms, 0), side) for terms, side in rows} | {((*cost, -1), 0)}
    for _ in cost:
        above = [(terms, side) for terms, side in rows if terms[0] > 0]
        below = [(terms, side) for terms, side in rows if terms[0] < 0]
        rows = {(terms[1:], side) for terms, side in rows if not terms[0]}
        for (up, top), (down, bottom) in itertools.product(above, below):
            terms = tuple(u / up[0] - d / down[0] for u, d in zip(up[1:], down[1:], strict=True))
            rows.add((terms, top / up[0] - bottom / down[0]))
    if any(side < 0 for (slope,), side in rows if not slope):
        return None
    return max(Fraction(side) / slope for (slope,), side in rows if slope)


def _sides(rng, activity, miss):
    """Rows of each sense that a known point meets exactly, or misses or clears by `miss`."""
    side = activity + miss * rng.integers(-1, 2, len(activity))
    sense = rng.choice(3, len(activity), p=[0.5, 0.35, 0.15])
    return np.where(sense == 0, -np.inf, side), np.where(sense == 1, np.inf, side)


def near_misses(seed):
    """Whole coefficients of 1e4 to 1e9, in rows that some point misses by one."""
    rng = np.random.default_rng(seed)
    n, m = rng.integers(3, 7), rng.integers(1, 4)
    upper = rng.integers(1, 4, n)
    size = 10.0 ** rng.integers(4, 9, (m, rng.choice([1, n])))
    matrix = (rng.uniform(1, 10, (m, n)).round(rng.choice([0, 1, 9])) * size).round()
    matrix += rng.integers(-2, 3, (m, n)) * (rng.random() < 0.4)
    matrix *= rng.choice([1, -1, 0], (m, n), p=[0.7, 0.2, 0.1])
    cost = rng.integers(-3, 10, n) if rng.random() < 0.6 else matrix[0] + rng.integers(0, 3, n)
    sides = _sides(rng, matrix @ rng.integers(0, upper + 1), 1)
    return rv.Problem.from_arrays(cost, matrix, *sides, 0, upper, True, maximize=rng.random() < 0.7)


def odd_units(seed):
    """A tame model with each row, each continuous variable and the objective in its own unit."""
    rng = np.random.default_rng(seed)
    n, m = rng.integers(3, 6), rng.integers(1, 5)
    integer = np.arange(n) >= rng.integers(0, 4)
    upper = rng.integers(1, 4, n).astype(float)
    matrix = rng.integers(-6, 10, (m, n)) * (rng.random((m, n)) < 0.8)
    low, high = _sides(rng, matrix @ rng.integers(0, upper + 1), 0.5)
    # Powers of two keep the scaled model exactly the tame one.
    row, unit = (2.0 ** rng.integers(-30, 31, count) for count in (m, n))
    unit[integer] = 1.0
    row = np.minimum(row, 2.0**30 / unit.max())
    cost = rng.integers(-9, 10, n) * unit * 2.0 ** rng.integers(-30, 20)
    matrix = matrix * row[:, None] * unit
    return rv.Problem.from_arrays(cost, matrix, low * row, high * row, 0, upper / unit, integer)


def every_size(seed):
    """Each coefficient and cost has a size of its own, from 1e-9 to 1e9."""
    rng = np.random.default_rng(seed)
    n, m = rng.integers(3, 6), rng.integers(1, 4)
    integer = np.arange(n) >= rng.choice([0, 0, 1, 2, 3])
    upper = rng.integers(1, 4, n)
    numbers = rng.integers(-9, 10, (m + 1, n)) * 10.0 ** rng.integers(-9, 9, (m + 1, n))
    cost, matrix = numbers[0], numbers[1:] * (rng.random((m, n)) < 0.8)
    miss = abs(matrix[np.arange(m), rng.integers(0, n, m)]) / 2
    sides = _sides(rng, matrix @ rng.integers(0, upper + 1), miss)
    return rv.Problem.from_arrays(cost, matrix, *sides, 0, upper, integer)


def big_m(seed):
    """Binaries that switch tame rows off, by an M of 1e5 to 1e9."""
    rng = np.random.default_rng(seed)
    n, switches = rng.integers(2, 4), rng.integers(1, 4)
    big = 10.0 ** rng.integers(5, 10)
    terms = rng.integers(-3, 4, (2 * switches + 1, n))
    either = np.kron(np.eye(switches), [[big], [-big]])
    matrix = np.hstack([terms, np.vstack([either, np.zeros(switches)])])
    high = rng.integers(-9, 10, len(matrix)) + matrix[:, n:].clip(0).sum(axis=1)
    cost = np.r_[rng.integers(1, 10, n), rng.integers(-20, 20, switches)]
    upper = np.r_[rng.choice([20, 1e6, np.inf], n), np.ones(switches)]
    integer = np.arange(n + switches) >= n
    return rv.Problem.from_arrays(cost, matrix, -np.inf, high, 0, upper, integer)


FAMILIES = (near_misses, odd_units, every_size, big_m)


def job_shop(seed, big, jobs=4, machines=3):
    """Disjunctions switched by `big`. Its optimum is the same for any M above the total time."""
    rng = np.random.default_rng(seed)
    hours = rng.integers(1, 20, (jobs, machines))
    start = np.arange(jobs * machines).reshape(jobs, machines)
    pairs = list(itertools.product(itertools.combinations(range(jobs), 2), range(machines)))
    end, n = start.size, start.size + 1 + len(pairs)
    rows, sides = [], []

    def precedes(first, then, side=0, switch=0, coefficient=0):
        row = np.zeros(n)
        row[switch] = coefficient
        row[[first, then]] = 1, -1
        rows.append(row)
        sides.append(side - hours.flat[first])

    for job in range(jobs):
        for first, then in itertools.pairwise([*rng.permutation(start[job]), end]):
            precedes(first, then)
    for switch, ((a, b), machine) in enumerate(pairs, end + 1):
        precedes(start[a, machine], start[b, machine], big, switch, big)
        precedes(start[b, machine], start[a, machine], 0, switch, -big)
    is_switch = np.arange(n) > end
    upper = np.where(is_switch, 1, np.inf)
    return rv.Problem.from_arrays(np.arange(n) == end, rows, -np.inf, sides, 0, upper, is_switch)


def lot_sizing(seed, big, periods=12):
    """Production switched by `big`. Its optimum is the same for any M above the total demand."""
    rng = np.random.default_rng(seed)
    demand, one = rng.integers(1, 60, periods), np.eye(periods)
    balance = np.hstack([one, np.eye(periods, k=-1) - one, 0 * one])
    setup = np.hstack([one, 0 * one, -big * one])
    is_setup = np.arange(3 * periods) >= 2 * periods
    return rv.Problem.from_arrays(
        np.r_[rng.integers(2, 6, periods), np.ones(periods), rng.integers(50, 200, periods)],
        np.vstack([balance, setup]),
        np.r_[demand, np.full(periods, -np.inf)],
        np.r_[demand, np.zeros(periods)],
        upper=np.where(is_setup, 1, np.inf),
        integer=is_setup,
    )


def tight_budget(seed, size, items=20):
    """A knapsack of round sums, give or take a few, and its optimum over every subset."""
    rng = np.random.default_rng(seed)
    weights = rng.integers(1, 10, items) * int(size) + rng.integers(-2, 3, items)
    profits = weights // int(size) * 10 + rng.integers(-3, 4, items)
    budget = int(weights.sum() / 2 / size) * int(size) - rng.integers(1, 8)
    spent, earned = np.zeros((2, 1), int)
    for weight, profit in zip(weights, profits, strict=True):
        spent, earned = np.r_[spent, spent + weight], np.r_[earned, earned + profit]
    problem = rv.Problem.from_arrays(profits, [weights], -np.inf, budget, 0, 1, True, maximize=True)
    return problem, earned[spent <= budget].max()
