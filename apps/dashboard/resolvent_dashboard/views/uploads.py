"""Files from the browser."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import streamlit as st

from resolvent.errors import InputError
from resolvent_dashboard.jobs import File, as_uploaded, store
from resolvent_dashboard.runner import Runner
from resolvent_dashboard.views import history, markup

Content = TypeVar("Content")


def upload(label: str, key: str, many: bool = False) -> list[File]:
    """Ask for files, and return those given.

    They stay while the user is on other pages, though Streamlit empties its uploader.
    """
    kept = f"{key}-kept"

    def keep() -> None:
        st.session_state[kept] = _files(st.session_state[key])

    # Any name is let through, so that a wrong file gets the reader's own message.
    given = st.file_uploader(label, accept_multiple_files=many, key=key, on_change=keep)
    files: list[File] = st.session_state.get(kept, [])
    if files and not given:
        more = f" and {len(files) - 1} more" if len(files) > 1 else ""
        markup.note(f"Still using {files[0].name}{more}.")
        st.button("Remove", f"{key}-remove", on_click=st.session_state.pop, args=[kept])
    return files


def _files(given: Any) -> list[File]:
    listed = given if isinstance(given, list) else [given] if given else []
    return sorted(File(file.name, file.getvalue()) for file in listed)


def read(file: File, reader: Callable[[Path], Content]) -> Content:
    """Read an uploaded file with `reader`, whose messages then use the name that the user knows."""
    with tempfile.TemporaryDirectory() as folder:
        [path] = store(Path(folder), [file])
        try:
            return reader(path)
        except InputError as error:
            raise InputError(as_uploaded(error, Path(folder))) from None


def open_stored(runner: Runner, page: str, label: str, reader: Callable[[Path], object]) -> None:
    """Ask for a stored file. One that `reader` accepts joins the page's history."""
    opened = st.session_state.setdefault(f"{page}-opened", 0)  # a new key empties the uploader
    for file in _files(st.file_uploader(label, key=f"{page}-stored-{opened}")):
        with markup.refusals():
            read(file, reader)
            st.session_state[f"{page}-opened"] += 1
            history.submit(runner, page, file.name, None, {"stored": [file]})
