"""Combinatorial auctions: the "arbitrary relationships" of Leyton-Brown et al. (2000), 4.3."""

import numpy as np

from resolvent.arrays import Floats
from resolvent.families.incidence import incidence
from resolvent.problem import Problem

_MOST_VALUE = 100.0
_DEVIATION = 0.5
_ANOTHER_ITEM = 0.65  # the chance that a bundle grows by one more, as in Ecole
_SUBSTITUTES = 5
_ADDITIVITY = 0.2
_BUDGET = 1.5
_RESALE = 0.5

Bid = tuple[tuple[int, ...], float]


def auction(rng: np.random.Generator, size: str, scale: float = 1.0) -> Problem:
    """Accept the best of 500 bids on 100 items (transfer: 1,000 on 200), selling no item twice."""
    items = round(scale * (200 if size == "transfer" else 100))
    return _auction(rng, items, 5 * items, integer=True)


def auction_lp(rng: np.random.Generator, size: str, scale: float = 1.0) -> Problem:
    """The LP relaxation, for 150 to 300 bids on 50 to 150 items (transfer: twice as many)."""
    items, bids = rng.integers([50, 150], [150, 300], endpoint=True).tolist()
    scale *= 2 if size == "transfer" else 1
    return _auction(rng, round(scale * items), round(scale * bids), integer=False)


def _auction(rng: np.random.Generator, items: int, count: int, integer: bool) -> Problem:
    common = rng.uniform(1.0, _MOST_VALUE, items)
    affinity = np.triu(rng.random((items, items)), 1)
    affinity += affinity.T
    bundles: list[tuple[int, ...]] = []
    prices: list[float] = []
    goods = items
    while len(bundles) < count:
        bids = _bidder(common, affinity, rng)[: count - len(bundles)]
        # Two substitutes share an item anyway; more need a dummy one to exclude each other.
        dummy = (goods,) if len(bids) > 2 else ()
        goods += len(dummy)
        bundles += [bundle + dummy for bundle, _ in bids]
        prices += [price for _, price in bids]
    matrix = incidence(bundles, goods).T
    return Problem.from_arrays(prices, matrix, row_upper=1, upper=1, integer=integer, maximize=True)


def _bidder(common: Floats, affinity: Floats, rng: np.random.Generator) -> list[Bid]:
    """A bundle, and the dearest substitutes for it that are within budget and worth reselling."""
    interest = rng.random(len(common))
    private = common + _MOST_VALUE * _DEVIATION * (2 * interest - 1)

    def grown(first: int, length: int) -> Bid:
        bundle = [first]
        while len(bundle) < length:
            odds = interest * affinity[bundle].sum(axis=0)
            odds[bundle] = 0.0
            bundle.append(int(rng.choice(len(odds), p=odds / odds.sum())))
        worth = private[bundle].sum() + length ** (1 + _ADDITIVITY)
        return tuple(sorted(bundle)), float(worth)

    length = min(int(rng.geometric(1 - _ANOTHER_ITEM)), len(common))
    first_item = int(rng.choice(len(common), p=interest / interest.sum()))
    wanted, price = grown(first_item, length)
    if price < 0:
        return []
    substitutes = {
        bundle: worth
        for bundle, worth in (grown(item, length) for item in wanted)
        if bundle != wanted
        and 0 <= worth <= _BUDGET * price
        and common[list(bundle)].sum() >= _RESALE * common[list(wanted)].sum()
    }
    dearest_first = sorted(substitutes.items(), key=lambda bid: -bid[1])
    return [(wanted, price), *dearest_first[:_SUBSTITUTES]]
