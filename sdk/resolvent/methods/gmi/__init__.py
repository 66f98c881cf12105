"""`gmi-strong`: strong branching over single variables and GMI splits.

Strang, *Learning to solve repeated combinatorial optimization problems exactly* (2026),
sections 3.1 and 3.2.
"""

from resolvent.method import Method

METHOD = Method(
    "resolvent.methods.gmi.training:fit",
    parts={"gmi-strong": "resolvent.methods.gmi.brancher:GmiStrong"},
    options="resolvent.methods.gmi.training:Options",
    untrained="resolvent.methods.gmi.brancher:POLICY",
)
