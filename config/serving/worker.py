"""One serving process. waitress reads each request whole before any thread is given it."""

import socket
import time
from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler
from waitress import wasyncore
from waitress.server import create_server

from config.serving.bodies import LimitedChannel
from config.serving.pools import Pools
from tablestock.tasks import in_background

TICK_SECONDS = 0.2
# At a shutdown, a half-sent request that has been silent for this long is not waited for.
STALLED_SECONDS = 1


def grace_seconds() -> int:
    """On SIGTERM, a request under way gets its whole deadline to finish."""
    return int(settings.TABLESTOCK["DEADLINE"]) + 5


def serve_on(
    listener: socket.socket, application: WSGIHandler, connections: int, wanted: Callable[[], bool]
) -> None:
    """Serve while `wanted`, which is asked at every tick, then finish what is under way."""
    pools = Pools(application)
    sockets: dict[int, Any] = {}
    server: Any = create_server(
        pools.application,
        map=sockets,
        sockets=[listener],
        threads=0,
        server_name=listener.getsockname()[0],
        backlog=2048,
        connection_limit=connections,
        # Longer than a load balancer's usual 60 s, so that it never reuses a closing connection.
        channel_timeout=75,
        cleanup_interval=5,
        # What a stalled connection can hold in memory. The rest of a body goes to a file.
        max_request_header_size=2**16,
        inbuf_overflow=2**16,
        recv_bytes=2**16,
        # TABLESTOCK_PROXIES alone decides whether forwarded headers are believed.
        clear_untrusted_proxy_headers=False,
        log_socket_errors=False,
    )
    server.task_dispatcher = pools
    server.channel_class = LimitedChannel

    def tick() -> bool:
        wasyncore.loop(TICK_SECONDS, use_poll=True, map=sockets, count=1)
        return wanted()

    try:
        with in_background():
            while tick():
                pass
            server.del_channel()
            listener.close()
            end = time.monotonic() + grace_seconds()
            while any(map(_under_way, server.active_channels.values())) and time.monotonic() < end:
                tick()
    finally:
        pools.shutdown()


def _under_way(channel: Any) -> bool:
    arriving = channel.request and time.time() - channel.last_activity < STALLED_SECONDS
    return bool(channel.requests or channel.total_outbufs_len or arriving)
