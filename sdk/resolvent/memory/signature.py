"""What tells one family of models from another within a memory."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Self

import numpy as np
from pydantic import BaseModel, ConfigDict

from resolvent.arrays import Ints
from resolvent.policy.traits import is_foreign, traits
from resolvent.problem import Problem
from resolvent.reuse.kinds import sample
from resolvent.reuse.labels import Labels

_FIRST_WORD = re.compile(r"(?:c_[elu]_|r_[lu]_)?_*([^\W\d_]*)")  # past Pyomo's mark of a row
_MOST_WORDS = 40  # more, and they are data rather than the names of a model's parts
_LEAST_OVERLAP = 0.6
_SIZE_RATIO = 2.0

Shares = dict[str, float]


class Signature(BaseModel):
    """A model's size and traits, and the share of its variables and rows that is of each kind."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    rows: int
    variables: int
    integers: int
    traits: tuple[float, ...]
    words: tuple[Shares, Shares]  # that the names of variables, and of rows, begin with
    kinds: tuple[Shares, Shares]

    @classmethod
    def of(cls, standard: Problem, labels: tuple[Labels, Labels]) -> Self:
        """From a problem in standard form, and its labels."""
        columns, rows = labels
        return cls(
            rows=len(rows),
            variables=len(columns),
            integers=int(standard.integer.sum()),
            traits=tuple(traits(standard).tolist()),
            words=(_word_shares(columns), _word_shares(rows)),
            kinds=(_kind_shares(columns.kinds), _kind_shares(rows.kinds)),
        )

    def likeness(self, standard: Problem, other: "Signature") -> float:
        """From 0, for another family, to 1. `standard` is the problem that this one is of."""
        pairs = zip(self.words + self.kinds, other.words + other.kinds, strict=True)
        overlaps = [_overlap(*pair) for pair in pairs]
        sizes = sorted(max(1, one.variables + one.rows) for one in (self, other))
        is_other = (
            min(overlaps) < _LEAST_OVERLAP
            or sizes[1] > _SIZE_RATIO * sizes[0]
            or bool(self.integers) != bool(other.integers)
            or is_foreign(standard, [(share, share) for share in other.traits])
        )
        return 0.0 if is_other else float(np.mean(overlaps)) * sizes[0] / sizes[1]


def _word_shares(labels: Labels) -> Shares:
    matches = map(_FIRST_WORD.match, sample(labels.names))
    shares = _shares(match[1] for match in matches if match)
    return {} if labels.is_positional or len(shares) > _MOST_WORDS else shares


def _kind_shares(kinds: Ints) -> Shares:
    values, counts = np.unique(kinds, return_counts=True)
    return dict(zip(map(str, values), (counts / len(kinds)).tolist(), strict=True))


def _shares(keys: Iterable[str]) -> Shares:
    counts = Counter(keys)
    return {key: count / counts.total() for key, count in counts.items()}


def _overlap(one: Shares, other: Shares) -> float:
    if not (one or other):
        return 1.0
    return sum(min(share, other.get(key, 0.0)) for key, share in one.items())
