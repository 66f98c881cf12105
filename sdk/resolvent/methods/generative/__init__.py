"""`generative`: a diffusion model of branching scores.

Wang et al., *Generative Branching for Mixed-Integer Linear Programming*,
the section "Our Proposed Method".
"""

from resolvent.method import Method

METHOD = Method(
    "resolvent.methods.generative.training:fit",
    parts={"generative": "resolvent.methods.generative.brancher:Generator"},
)
