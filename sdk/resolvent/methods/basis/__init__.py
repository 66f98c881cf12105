"""`basis`: a simplex start, by majority or predicted status by status. It follows no paper."""

from resolvent.method import Method, share

METHOD = Method(
    "resolvent.methods.basis.training:fit",
    parts={
        "bases": "resolvent.methods.basis.votes:StoredBases",
        "statuses": "resolvent.methods.basis.prediction:PredictedBases",
    },
    share=share(0.02, with_ladder=0.15, for_lps=0.7),
    is_for_ladder=True,
)
