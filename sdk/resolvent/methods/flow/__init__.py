"""`flow-ipm`, `flow-ot` and `flow-admm`: LP warm starts by flow matching.

Strang, *Learning to solve repeated combinatorial optimization problems exactly* (2026), chapter 10:
the interior-point and straight paths are in section 10.2, the network in 10.3, and ADMM in 10.5.
"""

from resolvent.method import Method

_PARTS = {"flow": "resolvent.methods.flow.start:Flow"}
_OPTIONS = "resolvent.methods.flow.training:Options"
IPM = Method("resolvent.methods.flow.training:fit_ipm", _PARTS, _OPTIONS)
OT = Method("resolvent.methods.flow.training:fit_ot", _PARTS, _OPTIONS)
ADMM = Method("resolvent.methods.flow.training:fit_admm", _PARTS, _OPTIONS)
