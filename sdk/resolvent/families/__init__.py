"""Seeded generators of instances. Apps add theirs in the entry-point group `resolvent.families`."""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from resolvent.errors import InputError
from resolvent.io.sources import as_problem
from resolvent.problem import Problem
from resolvent.registry import Registry

SIZES = ("test", "transfer")
_BUILT_IN = {
    "setcover": "resolvent.families.covering:setcover",
    "indset": "resolvent.families.covering:indset",
    "auction": "resolvent.families.auction:auction",
    "auction-lp": "resolvent.families.auction:auction_lp",
    "knapsack": "resolvent.families.assignment:knapsack",
    "facility": "resolvent.families.assignment:facility",
    "multiknapsack": "resolvent.families.assignment:multiknapsack",
    "tsp": "resolvent.families.routing:tsp",
    "grid": "resolvent.families.grid:grid",
}
FAMILIES: Registry[Callable[..., Any]] = Registry("family", "resolvent.families", object, _BUILT_IN)


def family_names() -> list[str]:
    """The families that `generate` knows."""
    return sorted(FAMILIES)


def generate(
    family: str, count: int = 10, seed: int = 0, size: str = "test", **options: Any
) -> Iterator[Problem]:
    """Yield instances of a family. Instance k is the same whatever `count` is."""
    draw = FAMILIES.find(family)
    if size not in SIZES:
        raise InputError(f"unknown size {size!r}; choose from {', '.join(SIZES)}")
    if count < 1 or seed < 0:
        raise InputError("count must be at least 1, and seed at least 0")
    for option in options.keys() - inspect.signature(draw).parameters.keys():
        raise InputError(f"the family {family} has no option {option!r}")
    models = (draw(np.random.default_rng([seed, k]), size, **options) for k in range(count))
    return (
        replace(as_problem(model), name=f"{family}_{size}_{seed}_{k:04d}")
        for k, model in enumerate(models)
    )
