"""Where the variables and rows of a compiled model stand."""

from collections.abc import Mapping
from typing import Any

import numpy as np

import resolvent as rv
from resolvent.arrays import Ints
from resolvent_hydro.model.line_ups import Ranges


class Layout:
    """Column and row numbers. The attributes hold those of every valley, as (time, reservoir)."""

    def __init__(self, model: Any, ranges: Mapping[str, Ranges]) -> None:
        self.model = model
        self.ranges = ranges
        self.compiled = rv.CompiledModel(model)
        self._numbers = {
            id(member): number
            for members in (self.compiled.variables, self.compiled.constraints)
            for number, member in enumerate(members)
        }
        self._places: dict[str, Ints] = {}
        self.power = self.by_step("power")
        self.spill = self.by_step("spill")
        self.volume = self.by_step("volume")
        self.balance = self.by_step("balance")

    def place(self, member: Any) -> int:
        """The number of one variable or row; -1 if it is inactive."""
        return self._numbers.get(id(member), -1)

    def places(self, name: str) -> Ints:
        """The numbers of a variable's or a constraint's members, in their order."""
        if name not in self._places:
            members = self.model.component(name).values()
            self._places[name] = np.array([self.place(member) for member in members], int)
        return self._places[name]

    def by_step(self, name: str) -> Ints:
        """As `places`, with a row for each step."""
        return self.places(name).reshape(-1, len(self.model.steps)).T
