"""A page's jobs: choosing one, following it, stopping it."""

import time
from collections.abc import Callable, Sequence
from datetime import datetime

import streamlit as st

from resolvent_dashboard.jobs import PROGRESS, Files, Job
from resolvent_dashboard.runner import Runner
from resolvent_dashboard.tasks import Scheduling, Task, Training
from resolvent_dashboard.views import markup

_POLL_SECONDS = 1.0


def submit(runner: Runner, page: str, title: str, task: Task | None, files: Files) -> None:
    """Queue a job, and turn to it."""
    st.query_params["run"] = runner.submit(page, title, task, files).id
    st.rerun()


def show_page(
    runner: Runner,
    page: str,
    form: Callable[[Runner], None],
    results: Callable[[Job], None],
    if_empty: str,
) -> None:
    """Draw the form in the sidebar, and beside it the chosen job."""
    with st.sidebar:
        form(runner)
    if job := choose(runner, runner.jobs(page)):
        follow(runner, job, results)
    else:
        markup.note(if_empty)


def label(job: Job) -> str:
    """A job's time and title, as the list of runs shows them."""
    return f"{datetime.fromtimestamp(job.created):%d %b %H:%M:%S} · {job.title}"


def choose(runner: Runner, jobs: Sequence[Job], none: str | None = None) -> Job | None:
    """Let the user choose, repeat or delete a job, and return the chosen one.

    At first that is the one in the page's address, else the newest. `none` names a last choice
    without a job.
    """
    by_id = {job.id: job for job in reversed(jobs)}
    labels = {key: label(job) for key, job in by_id.items()} | ({"none": none} if none else {})
    if not labels:
        return None
    wanted = st.query_params.get("run")
    st.session_state["run"] = wanted if wanted in labels else next(iter(labels))

    def turn() -> None:
        st.query_params["run"] = st.session_state["run"]

    with st.container(horizontal=True):
        chosen = st.selectbox(
            "Run",
            labels,
            format_func=labels.__getitem__,
            key="run",
            on_change=turn,
            label_visibility="collapsed",
        )
        job = by_id.get(chosen)
        if job and not job.is_active:
            if job.task and st.button("Run again"):
                submit(runner, job.page, job.title, job.task, job.files())
            with st.popover("Delete", key=f"delete-{job.id}"):
                if st.button("Delete it, with its files", type="primary", key=f"sure-{job.id}"):
                    runner.remove(job)
                    st.rerun()
    return job


def follow(runner: Runner, job: Job, body: Callable[[Job], None] = lambda job: None) -> None:
    """Draw the job's state, then `body`. While the job is active, both stay up to date."""

    @st.fragment(run_every=_POLL_SECONDS)
    def live() -> None:
        now = runner.current(job) if job.folder.exists() else None
        if now is None or not now.is_active:
            st.rerun()
        with st.container(horizontal=True, vertical_alignment="center"):
            with st.container(gap="xsmall"):
                share, text = _progress(runner, now)
                markup.note(text)
                st.progress(share)
            st.button("Stop", key=f"stop-{job.id}", on_click=runner.stop, args=[now])
        body(now)

    if job.is_active:
        live()
        return
    if job.state == "failed":
        markup.error(job.message)
    elif job.state == "stopped":
        markup.banner("plain", f"Stopped. {job.message or 'Whatever it had finished is kept.'}")
    body(job)


def _progress(runner: Runner, job: Job) -> tuple[float, str]:
    if job.started is None:
        ahead = [other for other in runner.jobs() if other.is_active and other.id < job.id]
        if not ahead:
            return 0.0, "Starting."
        share, text = _progress(runner, ahead[0])
        return share, f"Waiting, since runs take turns, for “{ahead[0].title}”. {text}"
    seconds = time.time() - job.started
    progress = job.read(PROGRESS) or {}
    text = f"Running for {seconds:.0f} s"
    share = progress.get("share", 0.0)
    if isinstance(job.task, Training | Scheduling):
        most = job.task.budget if isinstance(job.task, Training) else job.task.time_limit
        text = f"{text} of at most {most:g}"
        share = seconds / most
    text += f": {progress['text']}" if progress else ""
    return min(max(share, 0.0), 1.0), text
