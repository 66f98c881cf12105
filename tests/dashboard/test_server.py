"""Whom the real command answers."""

from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from browsing import dashboard

pytestmark = pytest.mark.slow

HANDSHAKE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "A" * 22 + "==",
}


@pytest.fixture(scope="module")
def port(tmp_path_factory):
    with dashboard(tmp_path_factory.mktemp("dashboard")) as address:
        yield urlsplit(address).port


def status(port, path, headers):
    with closing(HTTPConnection("127.0.0.1", port)) as connection:
        connection.request("GET", path, headers=headers)
        return connection.getresponse().status


@pytest.mark.parametrize(
    ("host", "origin", "is_own"),
    [
        ("127.0.0.1:{port}", None, True),
        ("127.0.0.1:{port}", "http://127.0.0.1:{port}", True),
        ("localhost:{other}", "http://localhost:{other}", True),  # through a forwarded port
        ("127.0.0.1:{port}", "http://127.0.0.1:{other}", False),
        ("localhost:{port}", "http://localhost:{other}", False),
        ("localhost:{port}", "http://localhost", False),
        ("127.0.0.1:{port}", "null", False),
    ],
)
def test_only_a_page_from_the_same_host_and_port_is_answered(port, host, origin, is_own):
    given = {"Host": host} | ({"Origin": origin} if origin else {})
    headers = {name: text.format(port=port, other=port - 1) for name, text in given.items()}
    assert status(port, "/_stcore/stream", headers | HANDSHAKE) == (101 if is_own else 403)
    assert status(port, "/_stcore/health", headers) == (200 if is_own else 403)
