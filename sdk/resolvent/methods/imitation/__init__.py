"""`imitation`: a graph network that learns strong branching's choice.

Strang, *Learning to solve repeated combinatorial optimization problems exactly* (2026),
section 2.4, which follows Gasse et al. (2019).
"""

from resolvent.method import Method

METHOD = Method(
    "resolvent.methods.imitation.training:fit",
    parts={"imitation": "resolvent.methods.imitation.brancher:Imitator"},
)
