"""The arguments that name a valley and its series, which every command shares."""

import functools
import inspect
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import resolvent_hydro as hydro
from resolvent.errors import InputError

if TYPE_CHECKING:
    from resolvent_hydro.series.inflows import Inflows
    from resolvent_hydro.series.sources import Series

_SETTLES = {
    "column": "A header, or a part that only one header has.",
    "timezone": "The zone of times without an offset; by default the valley's.",
    "unit": "The unit, where the file states none.",
    "time_column": "Which column holds the times.",
    "sheet": "Which sheet of an Excel file.",
    "day_first": "yes if 03/04 is 3 April, no if it is 4 March.",
    "decimal": "The decimal mark: a point or a comma.",
    "no_data": "A marker for a missing value, like -999. May repeat.",
    "duplicates": "first or last: which of two rows for one time to keep.",
    "marks": "start or end: what a time marks of its interval.",
    "longest_interval": "The longest time between readings to bridge, like 6h.",
}
_OPTIONS = [
    (role, key)
    for role in ("price", "inflow")
    for key in _SETTLES
    if (role, key) != ("price", "longest_interval")
]
_ANSWERS = {"yes": True, "true": True, "no": False, "false": False}


@dataclass(frozen=True)
class Inputs:
    """The arguments that name a valley and its series, and say how to read them."""

    valley: Annotated[Path | None, Argument(metavar="[VALLEY]", help="A valley file in TOML.")]
    prices: Annotated[Path | None, Option(help="CSV, Excel or NetCDF, in EUR/MWh.")]
    inflows: Annotated[
        list[str] | None,
        Option(
            metavar="[RESERVOIR=]FILE",
            help="A file with a column for each reservoir; or one reservoir's gauge file, or its "
            "steady m3/s. May repeat. Each --inflow-... option may begin with RESERVOIR= too.",
        ),
    ]
    settled: dict[tuple[str, str], list[str]] = field(default_factory=dict)

    @property
    def files(self) -> list[str | Path | None]:
        """Every path that may be an input, so that no output overwrites one."""
        entries = self.inflows or []  # a reservoir's name may hold "=" too
        named = [entry[sign.end() :] for entry in entries for sign in re.finditer("=", entry)]
        return [self.valley, self.prices, *entries, *named]

    def read(self) -> "tuple[hydro.Valley, Series, Inflows] | None":
        """The valley, its prices and its inflows; or None if no file is given."""
        from resolvent_hydro.series.inflows import inflow_table
        from resolvent_hydro.series.sources import price_table

        if not (self.valley or self.prices or self.inflows):
            return None
        if not (self.valley and self.prices and self.inflows):
            raise InputError("give a valley, --prices and --inflows, or none of them")
        valley = hydro.Valley.load(self.valley)
        with _in_options("price"):
            prices = price_table(self.prices, **self._options("price", None, []))
        tables = list[Any]()
        gauges = dict[str, Any]()
        for name, source in (_split(entry, valley.names) for entry in self.inflows):
            if name in gauges:
                raise InputError(f"--inflows names {name} twice")
            if name and re.fullmatch(r"-?\d+\.?\d*", source):
                gauges[name] = float(source)
                continue
            with _in_options("inflow"):
                flows = inflow_table(source, **self._options("inflow", name, valley.names))
            if name:
                gauges[name] = flows
            else:
                tables.append(flows)
        for entries in self.settled.values():
            for name in {_split(entry, valley.names)[0] for entry in entries} - {None, *gauges}:
                raise InputError(f"an option is given for {name}, but no --inflows {name}=FILE")
        return valley, prices, [*tables, gauges]

    def _options(self, role: str, reservoir: str | None, names: list[str]) -> dict[str, Any]:
        """What is said of one reservoir's file wins over what is said of all."""
        options: dict[str, Any] = {}
        for key in _SETTLES:
            said = [_split(entry, names) for entry in self.settled.get((role, key), [])]
            own = [value for name, value in said if name == reservoir]
            if values := own or [value for name, value in said if name is None]:
                options[key] = values if key == "no_data" else values[-1]
        if "day_first" in options:
            if (answer := _ANSWERS.get(options["day_first"].lower())) is None:
                raise InputError(f"--{role}-day-first must be yes or no")
            options["day_first"] = answer
        main = {key: options.pop(key, None) for key in ("column", "timezone", "unit")}
        return main | {"options": options}


def with_inputs(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the shared options, and hand them to the command as its first argument."""

    def keyword(name: str, annotation: Any) -> inspect.Parameter:
        kind = inspect.Parameter.KEYWORD_ONLY
        return inspect.Parameter(name, kind, default=None, annotation=annotation)

    main = [keyword(entry.name, entry.type) for entry in fields(Inputs)[:3]]
    own = list(inspect.signature(command).parameters.values())[1:]
    settling = [
        keyword(f"{role}_{key}", Annotated[list[str] | None, Option(help=_SETTLES[key])])
        for role, key in _OPTIONS
    ]

    @functools.wraps(command)
    def run(**given: Any) -> None:
        files = [given.pop(parameter.name) for parameter in main]
        settled = {(role, key): given.pop(f"{role}_{key}") or [] for role, key in _OPTIONS}
        inputs = Inputs(files[0], files[1], files[2], settled)
        with _in_options():
            command(inputs, **given)

    parameters = [*main, *(p.replace(kind=p.KEYWORD_ONLY) for p in own), *settling]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


@contextmanager
def _in_options(role: str | None = None) -> Iterator[None]:
    """A message names a keyword of the readers in backticks. Here, that is an option."""
    try:
        yield
    except InputError as error:
        text = str(error).replace("`step`", "--step")
        if match := re.match(r"(?:no |the )?(price|inflow)", role or text):
            for key in _SETTLES:
                text = text.replace(f"`{key}`", f"--{match[1]}-{key.replace('_', '-')}")
        raise InputError(re.sub(r";[^;]*`\w+`[^;]*$", "", text)) from None  # other files have none


def _split(entry: str, names: list[str]) -> tuple[str | None, str]:
    for name in sorted(names, key=len, reverse=True):
        if entry.casefold().startswith(f"{name.casefold()}="):
            return name, entry[len(name) + 1 :]
    return None, entry
