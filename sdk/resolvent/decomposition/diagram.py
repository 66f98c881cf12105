"""Every solution of each block, as the paths of a reduced binary decision diagram.

The blocks lie side by side, so that one array operation serves a layer of them all. An integer
with a range above one takes a layer for each of its binary digits.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from resolvent.arrays import Bools, Floats, Ints, entry_rows, ranks
from resolvent.decomposition.blocks import Blocks
from resolvent.decomposition.ordering import narrow_order

_MOST_NODES = 1_500_000
_MOST_STATES = 4_000_000  # numbers in one layer
_FINITE = 1e300
_DEAD = -1  # the head of an arc that leads to no solution


class Paths(NamedTuple):
    """Solutions of single blocks."""

    values: csr_array  # (paths, variables): how far each variable lies above its lower bound
    takes: Bools  # (paths, layers): where it takes the step
    block: Ints
    reach: float  # each missing path costs at least this much more than its block's cheapest


@dataclass(frozen=True)
class Diagram:
    """Layer 0 has one node for each block. Each arc leads to a node of the next layer."""

    column: Ints  # (layers, blocks): the variable that is decided
    step: Floats  # (layers, blocks): what the second arc adds to it; zero past a block's end
    owners: list[Ints]  # for each layer, the block of each node
    heads: list[Ints]  # for each layer, (2, nodes): where each node's two arcs lead
    variables: int

    @classmethod
    def compile(cls, blocks: Blocks, should_stop: Callable[[], bool]) -> Self | None:
        """None if it would be too large, or if a block has no solution."""
        column, step = _layers(blocks)
        grown = _grow(*_usage(blocks, column, step), step, should_stop)
        reduced = grown and _reduce(*grown)
        return cls(column, step, *reduced, blocks.problem.shape[1]) if reduced else None

    @property
    def size(self) -> int:
        """The number of nodes."""
        return sum(map(len, self.owners))

    def prices(self, costs: Floats) -> Floats:
        """(layers, 2, blocks): what each arc costs, given each variable's cost."""
        return np.stack([np.zeros(self.step.shape), costs[self.column] * self.step], axis=1)

    def distances(self, prices: Floats) -> list[Floats]:
        """For each layer, the cheapest way on from each node. The last entry is for dead arcs."""
        distances = [np.r_[np.zeros(self.column.shape[1]), np.inf]]
        for layer in reversed(range(len(prices))):
            onward = distances[-1].take(self.heads[layer])
            onward += prices[layer].take(self.owners[layer], axis=1)
            here = np.full(onward.shape[1] + 1, np.inf)
            np.minimum(onward[0], onward[1], out=here[:-1])
            distances.append(here)
        return distances[::-1]

    def cheapest(self, prices: Floats, distances: list[Floats], slack: float, most: int) -> Paths:
        """The paths within `slack` of their block's cheapest, but at most so many of a block."""
        count = self.column.shape[1]
        block = np.arange(count)
        node: Ints = block
        excess = np.zeros(count)
        reach = np.inf
        trail = list[Ints]()
        for layer, heads in enumerate(self.heads):
            head = heads[:, node]
            onward = distances[layer + 1][head] + prices[layer][:, block]
            excess = (excess + (onward - distances[layer][node])).T.ravel()
            is_kept = excess <= min(slack, _FINITE)
            if np.count_nonzero(is_kept) > most:
                is_kept &= _is_among_least(excess, block.repeat(2), most)
            reach = min(reach, excess.min(initial=np.inf, where=~is_kept))
            kept = np.flatnonzero(is_kept)
            trail.append(kept)
            node = head.T.ravel()[kept]
            block = block[kept >> 1]
            excess = excess[kept]
        return Paths(*self._traced(trail, block), block, float(reach))

    def _traced(self, trail: list[Ints], block: Ints) -> tuple[csr_array, Bools]:
        """Follow each path back. An arc's number is twice its tail's, plus one for a step."""
        takes = np.empty((len(trail), len(block)), bool)
        place = np.arange(len(block))
        for layer in reversed(range(len(trail))):
            arc = trail[layer][place]
            takes[layer] = arc & 1
            place = arc >> 1
        path, layer_of = np.nonzero(takes.T)
        at = layer_of, block[path]
        values = csr_array((self.step[at], (path, self.column[at])), (len(block), self.variables))
        return values, takes.T


def _is_among_least(excess: Floats, block: Ints, most: int) -> Bools:
    """Mark the `most` smallest of each block, which comes sorted."""
    order = np.lexsort([excess, block])
    is_marked = np.empty(len(order), bool)
    is_marked[order] = ranks(block) < most
    return is_marked


def _layers(blocks: Blocks) -> tuple[Ints, Floats]:
    """The variable and the step of each block in each layer."""
    problem = blocks.problem
    order = narrow_order(blocks.inner)
    order = order[blocks.of_column[order] >= 0]
    order = order[np.argsort(blocks.of_column[order], kind="stable")]
    ranges = (problem.upper - problem.lower)[order]
    digits = np.ceil(np.log2(ranges + 1)).astype(int)
    columns = order.repeat(digits)
    powers = 2.0 ** (np.arange(len(columns)) - (digits.cumsum() - digits).repeat(digits))
    block = blocks.of_column[columns]
    layer = ranks(block)
    column = np.zeros((layer.max() + 1, blocks.count), int)
    step = np.zeros(column.shape)
    column[layer, block] = columns
    # The last digit is what is left of the range, so that no sum of steps exceeds it.
    step[layer, block] = np.minimum(powers, ranges.repeat(digits) - powers + 1)
    return column, step


def _usage(blocks: Blocks, column: Ints, step: Floats) -> tuple[Ints, Ints]:
    """What each step adds to each row, as (layers, blocks, rows of a block), and the rows' room."""
    layer, block = np.nonzero(step)
    terms = blocks.inner.T.tocsr()[column[layer, block]]
    digit = entry_rows(terms)
    first = np.full(len(blocks.room), len(step))
    np.minimum.at(first, terms.indices, layer[digit])
    order = np.lexsort([first, blocks.of_row])
    slot = np.empty(len(order), int)
    slot[order] = ranks(blocks.of_row[order])
    usage = np.zeros((*step.shape, slot.max() + 1), np.int64)
    usage[layer[digit], block[digit], slot[terms.indices]] = terms.data * step[layer, block][digit]
    room = np.zeros(usage.shape[1:], np.int64)
    room[blocks.of_row, slot] = blocks.room
    return usage, room


def _grow(
    usage: Ints, room: Ints, step: Floats, should_stop: Callable[[], bool]
) -> tuple[list[Ints], list[Ints]] | None:
    """Top down. A node's state is the slack of each open row, as far as it can still be used."""
    slack = room - np.minimum(usage, 0).sum(axis=0)
    if np.any(slack < 0):
        return None
    needed = abs(usage)[::-1].cumsum(axis=0)[::-1] - abs(usage)  # after each layer
    is_used = abs(usage).sum(axis=1) > 0
    is_open = np.maximum.accumulate(is_used) & np.maximum.accumulate(is_used[::-1])[::-1]
    mixers = np.random.default_rng(0).integers(2**62, size=room.shape[1] + 1)
    owner = np.arange(len(room))
    states = np.zeros((len(room), 0), np.int64)
    before = np.zeros(0, int)
    owners = list[Ints]()
    heads = []
    for layer in range(len(step)):
        rows = np.flatnonzero(is_open[layer])
        is_large = sum(map(len, owners)) > _MOST_NODES or len(owner) * len(rows) > _MOST_STATES
        if is_large or should_stop():
            return None
        left = slack[:, rows].take(owner, axis=0)
        _, here, there = np.intersect1d(rows, before, assume_unique=True, return_indices=True)
        left[:, here] = states[:, there]
        use = usage[layer][:, rows].take(owner, axis=0)
        left = np.concatenate([left + np.minimum(use, 0), left - np.maximum(use, 0)])
        is_alive = left.min(axis=1, initial=0) >= 0
        is_alive[len(owner) :] &= step[layer, owner] > 0
        block = np.tile(owner, 2)[is_alive]
        left = np.minimum(left[is_alive], needed[layer][:, rows].take(block, axis=0))
        keys = left @ mixers[rows] + block * mixers[-1]
        _, first, node = np.unique(keys, return_index=True, return_inverse=True)
        head = np.full(len(is_alive), _DEAD)
        head[is_alive] = node
        owners.append(owner)
        heads.append(head.reshape(2, -1))
        states = left[first]
        owner = block[first]
        before = rows
        if not (np.array_equal(states[node], left) and np.array_equal(owner[node], block)):
            return None  # two states share a key
    return [*owners, owner], heads


def _reduce(owners: list[Ints], heads: list[Ints]) -> tuple[list[Ints], list[Ints]] | None:
    """Bottom up, drop the nodes that lead nowhere and merge those with equal arcs."""
    count = len(owners[0])
    renamed = np.r_[owners.pop(), _DEAD]
    for layer in reversed(range(len(heads))):
        head = renamed[heads[layer]]
        alive = np.flatnonzero(head.max(axis=0) > _DEAD)
        keys = (head[0, alive] + 1) * (len(renamed) + count) + head[1, alive]
        _, first, node = np.unique(keys, return_index=True, return_inverse=True)
        kept = alive[first] if layer else alive  # the roots keep the order of their blocks
        renamed = np.full(head.shape[1] + 1, _DEAD)
        renamed[alive] = node
        owners[layer] = owners[layer][kept]
        heads[layer] = head[:, kept]
    return (owners, heads) if len(owners[0]) == count else None
