"""`reuse`: what a memory learns, from past models and frozen in a policy. It follows no paper."""

from resolvent.method import Method

METHOD = Method("resolvent.methods.reuse.training:fit", share=0.8, races_itself=True)
