"""`imitation`: a graph network that learns strong branching's choice.

After Gasse et al. (2019), as in Strang, *Learning to solve repeated combinatorial
optimization problems exactly* (2026), chapter 3.
"""

from resolvent.method import Method

METHOD = Method(
    "resolvent.methods.imitation.training:fit",
    parts={"imitation": "resolvent.methods.imitation.brancher:Imitator"},
)
