"""The frame around the pages."""

from functools import partial

import streamlit as st

from resolvent_dashboard.runner import Runner
from resolvent_dashboard.views import compare, markup, policies, schedule, starts

_PAGES = {"Compare": compare, "Schedule": schedule, "Policies": policies, "LP starts": starts}


def show(runner: Runner) -> None:
    """Draw the navigation bar, and the chosen page."""
    runner.wake()
    st.set_page_config("Resolvent", layout="wide", initial_sidebar_state=370)
    pages = [
        st.Page(partial(page.show, runner), title=title, url_path=page.PAGE)
        for title, page in _PAGES.items()
    ]
    chosen = st.navigation(pages, position="top")
    markup.add_styles()
    with markup.refusals():
        chosen.run()
