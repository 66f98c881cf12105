"""`settings`: a search over the solver's allow-list, by Optuna's TPE. It follows no paper."""

from resolvent.method import Method, share

METHOD = Method("resolvent.methods.settings.training:fit", share=share(0.35))
