"""`ranker` and `probing`: a small network that imitates strong branching on cheap features.

The task is that of Strang, *Learning to solve repeated combinatorial
optimization problems exactly* (2026), chapter 3, without the graph.
"""

from resolvent.method import Method, share

METHOD = Method(
    "resolvent.methods.ranker.training:fit",
    parts={"ranker": "resolvent.methods.ranker.brancher:Ranker"},
    share=share(0.7),
)
PROBING = Method("resolvent.methods.ranker.training:fit_probing", share=share(1.0))
