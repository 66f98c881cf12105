"""A solution in terms of a Pyomo model's own variables and constraints, and its way into them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
import pyomo.core as pyo
from pyomo.common.collections import ComponentMap
from pyomo.core.staleflag import StaleFlagManager

from resolvent.arrays import Bools
from resolvent.problem import Problem

Pairs = list[tuple[Any, float]]  # Pyomo's variables cannot be the keys of a dict


@dataclass(frozen=True)
class PyomoSolution:
    """The numbers of one solve. They stay as they are if the model changes afterwards."""

    model: pyo.Block
    problem: Problem
    variables: Sequence[Any]  # one for each column
    constraints: Sequence[Any]  # one for each row
    is_used: Bools
    is_fixed: Bools
    named_values: Mapping[str, float]
    named_duals: Mapping[str, float]

    @property
    def has_duals(self) -> bool:
        """Whether every row has a dual. An LP without rows still has reduced costs."""
        is_solved_lp = self.problem.is_lp and bool(self.named_values or self.named_duals)
        return is_solved_lp and len(self.named_duals) == len(self.constraints)

    def values(self) -> Pairs:
        """The used variables and their values; none without a solution."""
        if not self.named_values:
            return []
        used = compress(zip(self.variables, self.problem.names, strict=True), self.is_used)
        return [(variable, self.named_values[name]) for variable, name in used]

    def duals(self) -> Pairs:
        """The constraints, and the objective's slope in the bound of each."""
        if not self.has_duals:
            return []
        return list(zip(self.constraints, self.named_duals.values(), strict=True))

    def reduced_costs(self) -> Pairs:
        """The used, free variables, and the objective's slope in the bound of each."""
        if not self.has_duals:
            return []
        duals = np.fromiter(self.named_duals.values(), float)
        costs = self.problem.cost - duals @ self.problem.matrix
        every = zip(self.variables, costs.tolist(), strict=True)
        return list(compress(every, self.is_used & ~self.is_fixed))

    def load(self) -> None:
        """Load the values and the suffixes. Every variable that gets no value turns stale."""
        StaleFlagManager.mark_all_as_stale()
        load_values(self.values())
        self.load_suffixes()

    def load_suffixes(self) -> None:
        """Refill each importing `dual` and `rc` suffix, with the members of its own block."""
        suffixes = list(self.model.component_objects(pyo.Suffix, active=True))
        for name, kind, pairs in (
            ("dual", pyo.Constraint, self.duals),
            ("rc", pyo.Var, self.reduced_costs),
        ):
            importing = [s for s in suffixes if s.local_name == name and s.import_enabled()]
            numbers = ComponentMap(pairs() if importing else ())
            for suffix in importing:
                block = suffix.parent_block()
                members = numbers if block is self.model else block.component_data_objects(kind)
                suffix.clear()
                suffix.update((member, numbers[member]) for member in members if member in numbers)


def load_values(values: Iterable[tuple[Any, float]]) -> None:
    """Give these variables their values, unless they are fixed."""
    for variable, value in values:
        if not variable.fixed:
            variable.set_value(value, skip_validation=True)
    StaleFlagManager.mark_all_as_stale(delayed=True)
