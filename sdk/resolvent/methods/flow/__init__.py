"""`flow-ipm`, `flow-ot` and `flow-admm`: LP warm starts by flow matching.

Strang, *Learning to solve repeated combinatorial optimization problems exactly* (2026), chapter 10.
"""

from resolvent.method import Method

_PARTS = {"flow": "resolvent.methods.flow.start:Flow"}
_OPTIONS = "resolvent.methods.flow.training:Options"
IPM = Method("resolvent.methods.flow.training:fit_ipm", _PARTS, _OPTIONS)
OT = Method("resolvent.methods.flow.training:fit_ot", _PARTS, _OPTIONS)
ADMM = Method("resolvent.methods.flow.training:fit_admm", _PARTS, _OPTIONS)
