"""`ladder`: the root heuristics with plain rounding. It learns nothing, and follows no paper."""

from resolvent.method import Method

METHOD = Method("resolvent.methods.ladder.training:fit")
