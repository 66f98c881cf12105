"""The `resolvent dashboard` command."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from resolvent.errors import needs_extra

app = typer.Typer(help="See in a browser whether learning pays, and see the schedule.")


@app.callback(invoke_without_command=True, subcommand_metavar="")
def dashboard(
    folder: Annotated[
        Path | None, Option(help="Where runs and uploads are kept; by default your data folder.")
    ] = None,
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free port.")] = 8501,
    browser: Annotated[bool, Option(help="Open the page in your browser.")] = True,
) -> None:
    """Serve the dashboard on this machine, until Ctrl-C."""
    from platformdirs import user_data_path

    with needs_extra("dashboard", "the dashboard"):
        from resolvent_dashboard.server import serve

    serve(folder or user_data_path("resolvent") / "dashboard", port, browser)
