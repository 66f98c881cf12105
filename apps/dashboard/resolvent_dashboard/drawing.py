"""Figures as SVG, whose text the browser sets: it has fonts for every script."""

import io
import re
import threading
import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_lock = threading.Lock()  # each browser tab has a thread, and Matplotlib's fonts are shared
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f]")


def svg(plot: Callable[..., "Figure"], *arguments: Any) -> str:
    """Call `plot` with these arguments, and return its figure as SVG text."""
    import matplotlib as mpl

    picture = io.StringIO()
    with _lock, mpl.rc_context({"svg.fonttype": "none"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        plot(*arguments).savefig(picture, format="svg", dpi=200)
    return _NOT_IN_XML.sub(" ", picture.getvalue())
