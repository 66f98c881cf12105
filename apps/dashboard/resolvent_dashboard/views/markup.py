"""Whatever may hold a user's name goes through here: Streamlit's own text is Markdown."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from html import escape
from pathlib import Path
from typing import Literal, NamedTuple

import streamlit as st

from resolvent.errors import EXPECTED_FAULTS, in_words

Tone = Literal["good", "bad", "plain"]


class Card(NamedTuple):
    """A box with a name, one large figure and some lines below it."""

    name: str
    figure: str
    lines: Sequence[str] = ()
    tone: Tone = "plain"
    colour: str = "#c9ced6"


def add_styles() -> None:
    """Give the page our style sheet."""
    st.html(Path(__file__).with_name("styles.css"))


def banner(tone: Tone, *lines: str, lead: bool = False) -> None:
    """Draw a coloured box with a paragraph for each line. `lead` stresses the first."""
    kind = f"banner {tone} {'lead' if lead else ''}"
    _show(f'<div class="{kind}" role="status">{_each("p", lines)}</div>')


def error(message: str) -> None:
    """Draw an error message."""
    _show(f'<div class="banner bad" role="alert"><p>error: {escape(message)}</p></div>')


def note(text: str) -> None:
    """Draw a line of small print."""
    _show(f'<div class="note">{escape(text)}</div>')


def cards(listed: Iterable[Card]) -> None:
    """Draw a row of cards."""
    parts = (
        f'<div class="card {card.tone}" style="--own: {card.colour}"><b>{escape(card.name)}</b>'
        f'<div class="figure">{escape(card.figure)}</div>{_each("div", card.lines)}</div>'
        for card in listed
    )
    _show(f'<div class="cards">{"".join(parts)}</div>')


def table(headings: Sequence[str], rows: Iterable[Sequence[str]], numbers: bool = False) -> None:
    """Draw a table of text, or with `numbers` one that is aligned for figures."""
    body = "".join(f"<tr>{_each('td', row)}</tr>" for row in rows)
    kind = "numbers" if numbers else "words"
    _show(f'<table class="{kind}"><tr>{_each("th", headings)}</tr>{body}</table>')


@contextmanager
def refusals() -> Iterator[None]:
    """End the block at bad input, and show the command line's message for it."""
    try:
        yield
    except EXPECTED_FAULTS as fault:
        error(in_words(fault))


def _each(tag: str, texts: Iterable[str]) -> str:
    return "".join(f"<{tag}>{escape(text)}</{tag}>" for text in texts)


def _show(html: str) -> None:
    st.html(f'<div class="rv">{html}</div>')
