"""Draw the README's figure from what the yardstick's `versus.py` printed.

python benchmarks/headline_figure.py sdk.log app.log docs/images/speed.png
"""

import argparse
import re
from pathlib import Path
from statistics import geometric_mean

import numpy as np

from resolvent.plots.style import add_legend, new_figure, plain_log_ticks, set_title

_ROW = re.compile(r"SCIP ([\d.]+) s +HiGHS ([\d.]+) s +ours ([\d.]+) s")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    for name in ("sdk", "app", "out"):
        parser.add_argument(name, type=Path)
    args = parser.parse_args()
    scip, highs, sdk = np.array(_ROW.findall(args.sdk.read_text()), float).T
    app = np.array(_ROW.findall(args.app.read_text()), float)[:, 2]
    lines = {
        "stock HiGHS": (highs, "#b8bcc4"),
        "stock SCIP": (scip, "#7b818c"),
        "SDK, trained policy": (sdk, "#8e5bbf"),
        "hydro app": (app, "#2a7ab9"),
    }
    figure, [axes] = new_figure(7.5, 3.2)
    labels = []
    for name, (seconds, colour) in lines.items():
        counts = np.arange(len(seconds) + 1)
        axes.step(np.r_[seconds.min(), np.sort(seconds)], counts, colour, where="post", lw=2.5)
        labels.append(f"{name}, {geometric_mean(seconds):.2g} s")
    axes.set(xscale="log", xlabel="seconds", ylabel="weeks proven optimal")
    plain_log_ticks(axes.xaxis, *axes.get_xlim())
    set_title(axes, f"{len(app)} unseen hydro weeks, each proven to 0.01% on one thread")
    add_legend(figure, axes.lines[::-1], labels[::-1])
    figure.savefig(args.out, dpi=130)


if __name__ == "__main__":
    main()
