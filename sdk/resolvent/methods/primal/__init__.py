"""`primal`: which integers a good solution changes from the LP's. It follows no paper."""

from resolvent.method import Method, share

METHOD = Method(
    "resolvent.methods.primal.training:fit",
    parts={"network": "resolvent.methods.primal.conditioner:LearnedConditioner"},
    share=share(0.08, with_ladder=0.75),
    is_for_ladder=True,
)
