"""`ranker` and `probing`: a small network that imitates strong branching on cheap features.

Strang, *Learning to solve repeated combinatorial optimization problems exactly* (2026):
`ranker` has the task of section 2.4.2, without the graph, and `probing` follows section 8.3.
"""

from resolvent.method import Method, share

METHOD = Method(
    "resolvent.methods.ranker.training:fit",
    parts={"ranker": "resolvent.methods.ranker.brancher:Ranker"},
    share=share(0.7),
)
PROBING = Method("resolvent.methods.ranker.training:fit_probing", share=share(1.0))
