"""`planbb`: PlanB&B, a branching policy that learns from its own searches of a learned model.

Strang, *Learning to solve repeated combinatorial optimization problems exactly* (2026),
section 7.1; the exact look-ahead is that of section 8.4.
"""

from resolvent.method import Method

METHOD = Method(
    "resolvent.methods.planbb.training:fit",
    parts={"planbb": "resolvent.methods.planbb.agent:PlanningAgent"},
    options="resolvent.methods.planbb.training:Options",
)
