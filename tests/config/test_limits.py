import socket
from urllib.parse import urlsplit

import pytest

from tablestock.testing import count_calls


def test_a_long_address_is_refused_with_a_short_page(stranger):
    with count_calls() as usage:
        response = stranger.client.get("/?q=" + "a" * 60_000)
    assert (response.status_code, usage.calls) == (414, [])
    assert len(response.content) < 5000


@pytest.mark.parametrize(
    ("path", "megabytes", "refused"),
    [
        ("/accounts/login/", 2, True),
        ("/nowhere/", 2, True),
        ("/products/-/import/", 21, False),
        ("/products/p%231/picture/", 21, False),
        ("/settings/", 21, False),
        ("/products/-/import/", 100, True),
    ],
)
def test_only_upload_pages_take_a_large_body(stranger, path, megabytes, refused):
    response = stranger.client.get(path, CONTENT_LENGTH=str(megabytes * 2**20))
    assert (response.status_code == 413) == refused


@pytest.mark.slow
def test_serve_refuses_a_large_body_before_it_has_arrived(manage):
    chunk = b"%x\r\n" % (2**20 - 7) + b"a" * (2**20 - 6)
    with manage.serve("--workers", 1) as server:

        def answer(path, header, body=b""):
            with socket.create_connection(("127.0.0.1", urlsplit(server.url).port), 60) as line:
                line.sendall(b"POST %s HTTP/1.1\r\nHost: localhost\r\n%s\r\n\r\n" % (path, header))
                line.sendall(body)
                return line.makefile().read()

        for refusal in (
            answer(b"/accounts/login/", b"Content-Length: 2000000"),
            answer(b"/accounts/login/", b"Content-Length: 2000000\r\nExpect: 100-continue"),
            answer(b"/accounts/login/", b"Transfer-Encoding: chunked", chunk),
        ):
            assert refusal.startswith("HTTP/1.1 413")
            assert "over 1 MB" in refusal
        assert "file is too large" in answer(b"/settings/", b"Content-Length: 100000000")
        assert "application/problem+json" in answer(b"/api/orders/", b"Content-Length: 2000000")
