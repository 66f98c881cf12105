"""Terminal output. Markup is off, so that users' names are always shown as they are."""

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

out = Console(markup=False, emoji=False, highlight=False)
err = Console(markup=False, emoji=False, highlight=False, stderr=True, soft_wrap=True)


def progress_bars(shown: bool) -> Progress:
    """Progress bars on standard error, drawn only if `shown` and on a terminal."""
    return Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
        console=err if shown else Console(quiet=True),
        transient=True,
        refresh_per_second=2,
        redirect_stdout=False,
        disable=not (shown and err.is_interactive),
    )
