"""A valley on one horizon, with what changes from one morning to the next."""

from resolvent_hydro.case.case import HEAD_TOLERANCE, Case
from resolvent_hydro.case.inputs import Conditions, make_case

__all__ = ["HEAD_TOLERANCE", "Case", "Conditions", "make_case"]
