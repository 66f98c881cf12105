"""Streamlit, for this machine alone."""

import contextlib
import errno
import importlib
import socket
import sys
import threading
import time
import webbrowser
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from http import HTTPStatus
from pathlib import Path

import streamlit as st
import uvicorn
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose
from streamlit import net_util
from streamlit.web.bootstrap import load_config_options

import resolvent as rv
from resolvent.errors import InputError
from resolvent_dashboard.drawing import svg
from resolvent_dashboard.jobs import UPLOAD_LIMIT_MB
from resolvent_dashboard.runner import FIRST_PAGE_SECONDS, Runner

LOOPBACK = "127.0.0.1"

# These win over the user's own Streamlit settings.
SETTINGS = {
    "browser.gatherUsageStats": False,
    "server.address": LOOPBACK,
    "server.allowedHosts": [LOOPBACK, "localhost"],  # against DNS rebinding
    "server.enableCORS": True,
    "server.enableXsrfProtection": True,
    "server.enableAgentApi": False,
    "server.baseUrlPath": "",
    "server.headless": True,
    "server.fileWatcherType": "none",
    "server.maxUploadSize": UPLOAD_LIMIT_MB,
    "client.disableDataExport": True,  # its CSV would let a name become a formula
    "client.showErrorDetails": "none",
    "client.showErrorLinks": "false",
    "client.toolbarMode": "minimal",
    "logger.level": "error",
    "runner.postScriptGC": False,
    "theme.base": "light",
    "theme.primaryColor": "#2a6fad",
    "theme.baseFontSize": 15,
}


def serve(folder: Path, port: int, browser: bool) -> None:
    """Serve the pages on the loopback address until Ctrl-C, with their jobs kept in `folder`."""
    with _listen(port) as listener, Runner(folder) as runner, ThreadPoolExecutor(1) as loader:
        address = f"http://{LOOPBACK}:{listener.getsockname()[1]}"
        print(f"The dashboard is at {address}")
        print(f"Runs are kept in {folder}. Ctrl-C stops it.", flush=True)
        if browser:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

        @contextlib.asynccontextmanager
        async def lifespan(app: st.App) -> AsyncIterator[None]:
            loader.submit(_pages)  # while the browser fetches Streamlit's scripts
            yield

        prepare_results = cache(partial(loader.submit, _prepare_results))

        def page() -> None:
            show = loader.submit(_pages).result()  # in turn, so no library is met half loaded
            show(runner)
            prepare_results()

        app = st.App(page, lifespan=lifespan)
        load_config_options(SETTINGS)
        # Streamlit would ask the internet for this machine's address, to vet a foreign origin.
        net_util.get_internal_ip = net_util.get_external_ip = lambda: None  # type: ignore[assignment]
        guarded = _for_own_pages(app)
        config = uvicorn.Config(guarded, log_level="warning", timeout_graceful_shutdown=2)
        sys.setswitchinterval(2e-4)  # or a busy thread holds up each step of every request
        with contextlib.suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def _for_own_pages(app: ASGIApp) -> ASGIApp:
    """Refuse what a page of another origin asks. Streamlit trusts every port of this machine."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(raw=list(scope.get("headers", ())))
        # The host that the browser asked for, since SSH may forward the port under another number.
        if headers.get("origin") in (None, f"http://{headers.get('host')}"):
            await app(scope, receive, send)
        elif scope["type"] == "websocket":
            await WebSocketClose()(scope, receive, send)
        else:
            await PlainTextResponse("foreign origin", HTTPStatus.FORBIDDEN)(scope, receive, send)

    return guarded


def _pages() -> Callable[[Runner], None]:
    from resolvent_dashboard.views.app import show

    _ = rv.BUILT_IN, rv.family_names()  # what the first form lists
    return show


def _prepare_results() -> None:
    """Load what tables and figures need, while the user reads the first page."""
    time.sleep(FIRST_PAGE_SECONDS)
    importlib.import_module("pandas")
    svg(rv.plots.validation, [])


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise InputError(f"port {port} is in use; choose another with --port") from None
        raise
