"""A table with a row for each event, such as an outage."""

import math
from collections.abc import Sequence
from datetime import timedelta, timezone
from typing import Any

from resolvent.errors import InputError
from resolvent.storage import PathLike
from resolvent_hydro.series.cells import read_grid
from resolvent_hydro.series.dates import parse_each
from resolvent_hydro.series.numbers import parse_numbers
from resolvent_hydro.truncation import ADVICE


def read_records(
    path: PathLike, times: Sequence[str], numbers: Sequence[str], texts: Sequence[str], remark: str
) -> list[dict[str, Any]]:
    """By header, without empty cells. The header is the row that names the columns of `times`."""
    grid = read_grid(path)
    folded = grid.cells.map(lambda text: "_".join(text.casefold().split()))
    is_header = folded.isin(times).sum(axis=1) == len(times)
    if not is_header.any():
        raise InputError(f"a header row must name the columns {' and '.join(times)}")
    headers = folded.loc[is_header.idxmax()]
    if not headers[headers != ""].is_unique:
        raise InputError("two columns have the same name")
    body = grid.cells[(grid.cells.index > is_header.idxmax()) & ~is_header]
    for row in body.index[(body.loc[:, headers == ""] != "").any(axis=1)]:
        raise InputError(f"row {row} has a cell without a header")
    known = {*times, *numbers, *texts}
    if grid.cut and grid.cut[0] in body.index and known & set(headers.loc[grid.cut[1] :]):
        raise InputError(f"row {grid.cut[0]} {ADVICE}")
    body = body.set_axis(headers, axis=1).loc[:, (headers != "").to_numpy()]
    if known <= set(body.columns):  # otherwise, an unknown header may be a misspelt one
        body = body[[name for name in body if name in known or name == remark]]
    records = body.to_dict("index")
    if not records:
        return []

    stamps = body[list(times)].stack()
    try:
        local, offsets, zones = parse_each(stamps.droplevel(1), None)
    except InputError as error:
        raise InputError(f"{str(error).split(';')[0]}; write times like 2025-03-03 14:00") from None
    for (row, name), time, offset, zone in zip(stamps.index, local, offsets, zones, strict=True):
        if zone and math.isnan(offset):
            raise InputError(f"row {row}: {zone} names no one time zone; give a UTC offset")
        east = None if math.isnan(offset) else timezone(timedelta(minutes=offset))
        records[row][name] = time.to_pydatetime().replace(tzinfo=east)
    for name in set(numbers) & set(body.columns):
        values = parse_numbers(body[[name]], body[times[0]], grid.separator, {})[name]
        for row, value in zip(body.index, values.tolist(), strict=True):
            records[row][name] = "" if math.isnan(value) else value
    return [{key: cell for key, cell in row.items() if cell != ""} for row in records.values()]
