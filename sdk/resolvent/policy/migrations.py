"""Bringing the arrays of a part in an older policy file up to today's format."""

import numpy as np

from resolvent.arrays import Floats
from resolvent.checkpoints import Arrays

_Layer = Floats  # (outputs, inputs + 1): the last column is the bias


def migrate(kind: str, arrays: Arrays, version: int) -> Arrays:
    """The arrays that give the same advice today as these did in a file of that version."""
    if version < 4 and kind == "planbb" and len(arrays["sizes"]) == 4:
        return _with_shrink_heads(arrays)
    return arrays


def _with_shrink_heads(arrays: Arrays) -> Arrays:
    """Early PlanB&B dynamics lacked two terms, so each gets hidden units that cancel it.

    Today, twice the last input of the gain's head is taken off the gain, and a child's size
    shrinks by the third input from the end of the shrink head, plus that head's output.
    The counts are those of the stored layout, and must not follow later networks.
    """
    width = int(arrays["sizes"][3])
    head_shapes = [(2 * width, 3 * width + 2), (2 * width, 2 * width), (2, 2 * width)]
    head_counts = [outputs * (inputs + 1) for outputs, inputs in head_shapes]
    trunk_count = 12 * width**2 + 10 * width  # the action's embedding, a round and the output
    consistency_count = 16 * (width + 1) + 16 * 17
    up_ends = len(arrays["weights"]) - consistency_count
    down_ends = up_ends - sum(head_counts) - trunk_count
    if down_ends - sum(head_counts) < trunk_count:
        raise ValueError("the network has too few weights for its sizes")

    hidden = width - 1
    shrink_shapes = (hidden, width + 4), (hidden, width), (1, width)
    empty: list[_Layer] = [np.zeros(shape) for shape in shrink_shapes]
    shrink_head = _passing(empty, source=-3, target=0, factor=-1.0)
    weights = arrays["weights"]
    for end in (up_ends, down_ends):  # the later first, so that the other stays in its place
        start = end - sum(head_counts)
        pieces = np.split(weights[start:end], np.cumsum(head_counts)[:-1])
        head = [_layer(piece, *shape) for piece, shape in zip(pieces, head_shapes, strict=True)]
        layers = [*_passing(head, source=-1, target=1, factor=2.0), *shrink_head]
        weights = np.concatenate([weights[:start], *map(_flat, layers), weights[end:]], dtype="f4")
    return {"sizes": np.append(arrays["sizes"], width + 1), "weights": weights}


def _passing(head: list[_Layer], source: int, target: int, factor: float) -> list[_Layer]:
    """A head with two more units in each hidden layer, which add an input to an output.

    They carry it through the activations as relu(x) - relu(-x).
    """
    first, second, last = head
    first = np.pad(first, ((0, 2), (0, 0)))
    first[-2:, source - 1] = 1, -1
    second = np.pad(np.insert(second, [-1, -1], 0, axis=1), ((0, 2), (0, 0)))
    second[-2:, -3:-1] = np.eye(2)
    last = np.insert(last, [-1, -1], 0, axis=1)
    last[target, -3:-1] = factor, -factor
    return [first, second, last]


def _layer(flat: Floats, outputs: int, inputs: int) -> _Layer:
    return np.column_stack([flat[:-outputs].reshape(outputs, inputs), flat[-outputs:]])


def _flat(layer: _Layer) -> Floats:
    return np.concatenate([layer[:, :-1].ravel(), layer[:, -1]])
