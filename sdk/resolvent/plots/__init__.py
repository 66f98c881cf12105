"""Matplotlib figures of reports, policies and LP starts."""

from resolvent.plots.bounds import bounds
from resolvent.plots.comparison import nodes, profile, scatter, stages
from resolvent.plots.residuals import residuals
from resolvent.plots.style import INK, add_legend, colours, new_figure, set_title, shortened
from resolvent.plots.training import learning_curve, validation

__all__ = [
    "INK",
    "add_legend",
    "bounds",
    "colours",
    "learning_curve",
    "new_figure",
    "nodes",
    "profile",
    "residuals",
    "scatter",
    "set_title",
    "shortened",
    "stages",
    "validation",
]
