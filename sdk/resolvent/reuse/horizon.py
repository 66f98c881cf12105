"""Finding how far a horizon has rolled, when its periods are numbered afresh each time."""

import re
from collections import defaultdict
from functools import lru_cache

import numpy as np

from resolvent.arrays import Floats, Ints
from resolvent.reuse.labels import Labels

_NUMBERS = re.compile(r"\d{1,9}")
_FEWEST_PERIODS = 4
_FEWEST_CHANGES = 6
_MOST_CHANGES = 400
_CLEARLY_BETTER = 0.4  # of the distance between the data without a shift


def shifted(
    today: tuple[Labels, Labels], known: tuple[Labels, Labels], places: tuple[Ints, Ints]
) -> tuple[Ints, Ints]:
    """The places of the variables and rows, moved on by the periods that have passed.

    A shift counts if today's data lie clearly closer to the known data with it than without.
    The last periods, which are new, keep their own places.
    """
    data = np.concatenate([labels.data for labels in today])
    pairs = zip(known, places, strict=True)
    before = np.concatenate([np.r_[labels.data, np.nan][at] for labels, at in pairs])
    changed = np.flatnonzero(abs(data - before) > 0)
    if len(changed) < _FEWEST_CHANGES or any(labels.is_positional for labels in today):
        return places
    changed = changed[:: len(changed) // _MOST_CHANGES + 1]
    axes = _axes(today[0].names + today[1].names)
    fits = [_best_shift(data, before, changed, following) for following in axes]
    if not fits or min(fits)[0] > _CLEARLY_BETTER:
        return places
    following = axes[fits.index(min(fits))]
    later: Ints = np.arange(len(data))
    for _ in range(min(fits)[1]):
        later = following[later]
    moved = np.concatenate([*places, [-1]])[later]
    columns, rows = np.split(np.where(moved < 0, np.concatenate(places), moved), [len(today[0])])
    return columns, rows


def _best_shift(data: Floats, before: Floats, changed: Ints, following: Ints) -> tuple[float, int]:
    """The least distance, as a share of that without a shift, and its number of periods."""
    sizes = abs(data[changed]) + abs(before[changed])
    unshifted = abs(data - before)[changed] / sizes
    before = np.r_[before, np.nan]
    best = (np.inf, 0)
    later = changed
    for shift in range(1, len(following)):
        later = following[later]
        distances = abs(data[changed] - before[later]) / sizes
        overlaps = np.isfinite(distances)
        if np.count_nonzero(overlaps) < max(_FEWEST_CHANGES, len(changed) / 4):
            break
        best = min(best, (distances[overlaps].sum() / unshifted[overlaps].sum(), shift))
    return best


@lru_cache(maxsize=4)
def _axes(names: tuple[str, ...]) -> list[Ints]:
    """For each index that might count periods: the name that is one period later, or -1.

    Indices of different stems belong to one axis if they end at the same number.
    """
    members = defaultdict(list)
    for place, pattern in enumerate(_NUMBERS.sub("#", "\0".join(names)).split("\0")):
        members[pattern].append(place)
    axes: dict[tuple[int, int], Ints] = defaultdict(lambda: np.full(len(names) + 1, -1))
    for places in (np.array(some) for some in members.values() if len(some) >= _FEWEST_PERIODS):
        numbers = _NUMBERS.findall("\0".join(map(names.__getitem__, places.tolist())))
        if not numbers or len(numbers) % len(places):
            continue
        indices = np.array(numbers, int).reshape(len(places), -1).T
        ends = indices.max(axis=1).tolist()
        for field, periods in enumerate(indices):
            others = np.delete(indices, field, axis=0)
            order = np.lexsort([periods, *others])
            follows = (np.diff(periods[order]) == 1) & ~np.diff(others[:, order]).any(axis=0)
            if np.ptp(periods) + 1 >= _FEWEST_PERIODS:
                axis = axes[ends[field], ends[field + 1 :].count(ends[field])]
                axis[places[order[:-1][follows]]] = places[order[1:][follows]]
    return list(axes.values())
