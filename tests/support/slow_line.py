"""A slow connection: a loopback proxy that passes requests on at once, and replies late."""

import socket
import socketserver
import threading
import time
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit


@contextmanager
def slow_line(url, delay):
    """The address of the server at `url`, with the reply to each POST held for `delay` seconds."""
    target = urlsplit(url)

    class Relay(socketserver.BaseRequestHandler):
        posted = False

        def handle(self):
            with socket.create_connection((target.hostname, target.port)) as server:
                threading.Thread(target=self.send_requests, args=[server], daemon=True).start()
                with suppress(OSError):
                    while reply := server.recv(65536):
                        if self.posted:
                            self.posted = False
                            time.sleep(delay)
                        self.request.sendall(reply)

        def send_requests(self, server):
            with suppress(OSError):
                while request := self.request.recv(65536):
                    self.posted |= request.startswith(b"POST ")
                    server.sendall(request)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as proxy:
        proxy.daemon_threads = True
        threading.Thread(target=proxy.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{proxy.server_address[1]}"
        finally:
            proxy.shutdown()
