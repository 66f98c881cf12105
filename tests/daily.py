"""Small daily models with names, for the tests of a memory and of what it reuses."""

import time
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

import resolvent as rv
from resolvent.memory.strategy import Strategy
from resolvent.policy.running import Request
from resolvent.presolve.standard import standard_form
from resolvent.reuse.experience import Experience


def model(variables, rows, name="model"):
    """From {name: (cost, upper, integer)} and {name: (lower, {variable: coefficient}, upper)}."""
    place = {variable: j for j, variable in enumerate(variables)}
    matrix = np.zeros((len(rows), len(place)))
    for i, (_, terms, _) in enumerate(rows.values()):
        matrix[i, [place[variable] for variable in terms]] = list(terms.values())
    cost, upper, integer = zip(*variables.values(), strict=True)
    low, _, high = zip(*rows.values(), strict=True)
    return rv.Problem.from_arrays(
        cost, matrix, low, high, 0, upper, integer, names=[*place], row_names=[*rows], name=name
    )


def depots(day, sites=8, shops=14):
    """Capacitated facility location, most of whose linking rows never bind."""
    site, today = np.random.default_rng(1), np.random.default_rng([1, day])
    distance = np.linalg.norm(site.random((sites, 1, 2)) - site.random((shops, 2)), axis=2)
    rent, room = site.integers(60, 120, sites), site.integers(60, 110, sites)
    demand = (site.uniform(10, 25, shops) * today.uniform(0.85, 1.15, shops)).round()
    pairs = [(i, j) for i in range(sites) for j in range(shops)]
    variables = {f"open[{i}]": (rent[i], 1, True) for i in range(sites)}
    variables |= {f"share[{i},{j}]": (3 * distance[i, j] * demand[j], 1, False) for i, j in pairs}
    rows = {
        f"serve[{j}]": (1, {f"share[{i},{j}]": 1 for i in range(sites)}, 1) for j in range(shops)
    }
    for i in range(sites):
        load = {f"share[{i},{j}]": demand[j] for j in range(shops)}
        rows[f"room[{i}]"] = (-np.inf, load | {f"open[{i}]": -room[i]}, 0)
    for i, j in pairs:
        rows[f"link[{i},{j}]"] = (-np.inf, {f"share[{i},{j}]": 1, f"open[{i}]": -1}, 0)
    return model(variables, rows, f"depots_{day}")


def orders(day, lines=3, catalogue=14):
    """Generalised assignment of a changing part of a catalogue."""
    site, today = np.random.default_rng(2), np.random.default_rng([2, day])
    work = site.integers(5, 40, (lines, catalogue))
    price = 50 - work + site.integers(-5, 6, work.shape)
    jobs = [j for j in today.permutation(catalogue) if today.random() < 0.85]
    variables = {f"run[{i},{j}]": (price[i, j], 1, True) for j in jobs for i in range(lines)}
    rows = {f"once[{j}]": (1, {f"run[{i},{j}]": 1 for i in range(lines)}, 1) for j in jobs}
    for i in range(lines):
        hours = round(0.85 * work[i, jobs].sum() / lines)
        rows[f"hours[{i}]"] = (-np.inf, {f"run[{i},{j}]": work[i, j] for j in jobs}, hours)
    return model(variables, rows, f"orders_{day}")


def lots(first, items=3, periods=8, label=lambda first, t: t):
    """Lot sizing over the periods from `first` on, which `label` names."""
    demand = np.random.default_rng(3).integers(5, 60, (items, 200))[:, first : first + periods]
    variables, rows = {}, {}
    for i, t in np.ndindex(items, periods):
        at, before = (f"[{i},{label(first, s)}]" for s in (t, t - 1))
        variables |= {"make" + at: (0, np.inf, False), "stock" + at: (1 + i / 2, np.inf, False)}
        variables["setup" + at] = (90, 1, True)
        flow = {"make" + at: 1, "stock" + at: -1} | ({"stock" + before: 1} if t else {})
        rows["balance" + at] = (demand[i, t], flow, demand[i, t])
        rows["link" + at] = (-np.inf, {"make" + at: 1, "setup" + at: -500}, 0)
    for t in range(periods):
        made = {f"make[{i},{label(first, t)}]": 1 for i in range(items)}
        rows[f"machine[{label(first, t)}]"] = (-np.inf, made, 62 * items)
    return model(variables, rows, f"lots_{first}")


def permuted(problem, columns, rows):
    """The same model, with its variables and rows in this order."""
    by_column = {key: getattr(problem, key)[columns] for key in ("cost", "lower", "upper")}
    ordered = problem.with_only_rows(np.asarray(rows))
    return replace(
        ordered,
        **by_column,
        integer=problem.integer[columns],
        semi=problem.semi[columns],
        matrix=csr_array(ordered.matrix[:, columns]),
        names=tuple(problem.names[j] for j in columns),
    )


def unnamed(problem):
    m, n = problem.shape
    names = tuple(f"x{j}" for j in range(n))
    return replace(problem, names=names, row_names=tuple(f"c{i}" for i in range(m)))


def run(problem, strategy, known, gap=0.0):
    """The record of one strategy's run, with nothing dropped on the way."""
    standard = standard_form(problem)
    request = Request(
        problem=problem, standard=standard, gap=gap, time_limit=np.inf, started=time.perf_counter()
    )
    record = request.record()
    request.run(strategy.applied_to(rv.Policy(), known), strategy.solver, record)
    assert not record.warnings
    return record


def experience_of(problems, strategy=None):
    strategy = strategy or Strategy("scip", "no cuts", points="repair", pseudocosts=True)
    known = Experience.empty()
    for problem in problems:
        record = run(problem, strategy, known)
        record.observed.integers = np.where(record.problem.integer, record.point, np.nan)
        known = known.matched(record.problem).after(record.observed)
    return known
