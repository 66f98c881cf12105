"""What a policy's training measured."""

from collections import defaultdict
from collections.abc import Sequence

from matplotlib.figure import Figure

from resolvent.errors import InputError
from resolvent.plots.style import (
    GAIN,
    INK,
    LOSS,
    Look,
    colours,
    new_figure,
    plain_log_ticks,
    say_empty,
    set_title,
    shortened,
)
from resolvent.policy.history import CurvePoint, History, Trial
from resolvent.policy.policy import Policy


def validation(source: Policy | Sequence[Trial]) -> Figure:
    """Each part's speed-up on held-out models, over the policy as it stood without that part."""
    trials = _history(source).trials if isinstance(source, Policy) else source
    timed = [(trial, trial.speed_up) for trial in trials if trial.speed_up]
    figure, [axes] = new_figure(height=max(2.8, 1.2 + 0.4 * len(timed)))
    set_title(axes, "What each part added on held-out models")
    if not timed:
        say_empty(axes, "No part has been timed.")
        return figure
    for row, (trial, ratio) in enumerate(timed):
        colour = GAIN if ratio > 1 else LOSS
        axes.barh(row, ratio - 1, 0.6, left=1, color=colour, alpha=0.9 if trial.kept else 0.4)
        text = f"{ratio:.2f}x, {'kept' if trial.kept else 'dropped'}"
        beside: Look = {"xytext": (4, 0), "textcoords": "offset points", "va": "center"}
        axes.annotate(text, (max(1, ratio), row), size=9, color=INK, **beside)
    axes.axvline(1, color=INK, linewidth=0.8)
    ratios = [ratio for _, ratio in timed]
    low = min(1, *ratios) / 1.15
    high = max(1.2, *ratios)
    high *= (high / low) ** 0.35  # room for the labels
    axes.set(xscale="log", xlim=(low, high), xlabel="speed-up over the policy without the part")
    plain_log_ticks(axes.xaxis, low, high, "{x:g}x")
    axes.set_yticks(range(len(timed)), [shortened(t.part) for t, _ in timed], parse_math=False)
    axes.invert_yaxis()
    axes.grid(False, axis="y")
    return figure


def learning_curve(source: Policy | Sequence[CurvePoint]) -> Figure:
    """A panel for each held-out measure that was followed during training. Less is better."""
    curves = defaultdict(list)
    for point in _history(source).curve if isinstance(source, Policy) else source:
        curves[point.part, point.metric].append((point.seconds, point.value))
    rows = max(1, len(curves))
    figure, panels = new_figure(height=0.6 + 2.2 * rows, rows=rows)
    if not curves:
        set_title(panels[0], "Learning curve")
        say_empty(panels[0], "No learning curve was recorded.")
    palette = colours(part for part, _ in curves)
    for axes, ((part, metric), points) in zip(panels, curves.items(), strict=False):
        axes.plot(*zip(*points, strict=True), ".-", color=palette[part], linewidth=2)
        axes.set_xlabel("training time (s)")
        axes.set_ylabel(shortened(metric), parse_math=False)
        set_title(axes, f"Learning curve of {shortened(part)} (held out; less is better)")
    return figure


def _history(policy: Policy) -> History:
    if policy.history is None:
        raise InputError(f"{policy.name} was not trained, so it has no history to draw")
    return policy.history
