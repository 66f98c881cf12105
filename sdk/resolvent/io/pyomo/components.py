"""The components of a Pyomo model: their names, whether we can solve them, whether they changed."""

from collections.abc import Iterable, Sequence
from typing import Any

import pyomo.core as pyo
from pyomo.common.errors import PyomoException
from pyomo.core.base.block import BlockData
from pyomo.core.base.component_namer import index_repr

from resolvent.errors import InputError

_UNDERSTOOD = {
    *(pyo.Var, pyo.Constraint, pyo.Objective, pyo.Block, pyo.Expression, pyo.Suffix),
    *(pyo.Param, pyo.Set, pyo.RangeSet, pyo.SetOf, pyo.BuildAction, pyo.BuildCheck),
}
_HARMLESS = {"Port", "ContinuousSet", "ExternalFunction", "BooleanVar"}


class Structure:
    """All that a compiled model takes for granted, kept in order to notice a change.

    Pyomo replaces an expression rather than altering it, so comparing identities is enough.
    """

    def __init__(
        self, model: pyo.Block, variables: Sequence[Any], named_expressions: Iterable[Any]
    ) -> None:
        self._model = model
        self._variables = variables
        self._named_expressions = list(named_expressions)
        self._parts = self._present_parts()

    def has_changed(self) -> bool:
        """Whether anything differs but the values of parameters and variables, or the sense."""
        try:
            return self._present_parts() != self._parts
        except (PyomoException, TypeError, ValueError):
            return True  # lists compare identities first, and two expressions cannot be compared

    def _present_parts(self) -> list[Sequence[Any]]:
        """This runs for each `problem()`, and Pyomo's public properties are ten times slower."""
        components = list(self._model.component_objects(active=True))
        rows = [row for c in components if c.ctype is pyo.Constraint for row in _members(c)]
        objectives = [o for c in components if c.ctype is pyo.Objective for o in _members(c)]
        return [
            components,
            rows,
            [row._active for row in rows],
            [getattr(row, "_expr", None) for row in rows],  # a MatrixConstraint's rows have none
            [objective for objective in objectives if objective.active],
            [named.arg(0) for named in self._named_expressions],
            [variable._lb for variable in self._variables],
            [variable._ub for variable in self._variables],
            [variable._domain for variable in self._variables],
            [variable._fixed for variable in self._variables],
        ]


def _members(component: Any) -> Iterable[Any]:
    return component._data.values() if type(component._data) is dict else component.values()


def named_members(model: pyo.Block, kind: type, active: bool | None) -> tuple[list[Any], list[str]]:
    """The members of one kind of component, each once, and their names."""
    members: dict[int, Any] = {}
    names = []
    for component in model.component_objects(kind, active=active):
        # Asking each member for its name would search the hierarchy every time.
        prefix = component.name if component.is_indexed() and not component.is_reference() else ""
        for index, member in component.items():
            if id(member) not in members and (active is None or member.active):
                members[id(member)] = member
                names.append(prefix + index_repr(index) if prefix else member.name)
    return list(members.values()), names


def expand_templates(members: Iterable[Any]) -> None:
    """Write out the constraints or objectives that Pyomo keeps as templates, as reading does."""
    for member in members:
        if hasattr(member, "template_expr"):
            _ = member.expr


def refuse_unsupported(model: pyo.Block) -> None:
    """Raise an InputError unless this is an active, concrete block of supported components."""
    if not isinstance(model, BlockData):
        raise InputError(
            "a Pyomo model must be a ConcreteModel or a single Block of pyomo.environ, "
            f"not a {type(model).__module__}.{type(model).__name__}"
        )
    if not model.is_constructed():
        raise InputError("the Pyomo model is abstract; call create_instance() first")
    if not model.active:
        raise InputError(f"{model.name} is deactivated; call activate() first")
    for kind in model.collect_ctypes(active=True) - _UNDERSTOOD:
        if kind.__name__ in _HARMLESS:
            continue
        for member in model.component_data_objects(kind, active=True):
            raise InputError(
                f"{member.name} is a {kind.__name__}, which is not supported; "
                "restate it as linear constraints"
            )
