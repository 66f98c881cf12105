"""`ladder`: the root heuristics with plain rounding. It learns nothing, and follows no paper."""

from resolvent.method import Method, share

METHOD = Method("resolvent.methods.ladder.training:fit", share=share(0.06), is_for_ladder=True)
