"""The arguments of `read_prices` and `read_inflows`, under the names that their messages use."""

from typing import Any

import streamlit as st

from resolvent_dashboard.views.choices import kept

_TYPED = {
    "column": "A header, or a part that only one header has.",
    "timezone": "Of times without an offset, such as UTC; by default the valley's.",
    "unit": "For a file that states none, such as ct/kWh or l/s.",
    "time_column": "The header of the times.",
    "sheet": "Of an Excel file.",
    "no_data": "What stands for a missing value, such as -999. Separate several with spaces.",
    "longest_interval": "How long one reading may hold, such as 6h.",
}
_CHOSEN: dict[str, dict[Any, str]] = {
    "day_first": {True: "day, then month", False: "month, then day"},
    "decimal": {".": "point", ",": "comma"},
    "duplicates": {"first": "keep the first", "last": "keep the last"},
    "marks": {"start": "an interval's start", "end": "an interval's end"},
}


def reader_options(series: str) -> dict[str, Any]:
    """Ask how to read a series, and return the options that the user has set."""
    given: dict[str, Any] = {}
    with st.expander(f"How to read the {series}"):
        st.caption("Leave these empty until a message asks for one.")
        columns = st.columns(2)
        for k, name in enumerate([*_TYPED, *_CHOSEN]):
            with columns[k % 2]:
                label = f"`{name}`"
                key = kept(series, name)
                if choices := _CHOSEN.get(name):
                    given[name] = st.selectbox(
                        label, choices, None, choices.__getitem__, placeholder="", **key
                    )
                else:
                    given[name] = st.text_input(label, help=_TYPED[name], **key).strip() or None
    given["no_data"] = given["no_data"] and given["no_data"].split()
    return {name: value for name, value in given.items() if value is not None}
