"""The `resolvent hydro` commands."""

import typer

from resolvent_hydro.cli.fitting import train, water_values
from resolvent_hydro.cli.inputs import with_inputs
from resolvent_hydro.cli.planning import roll, schedule

app = typer.Typer(help="Schedule a valley of hydro plants.", no_args_is_help=True)
for command in (schedule, roll, water_values, train):
    app.command()(with_inputs(command))
