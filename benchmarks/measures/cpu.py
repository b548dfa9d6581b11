"""The CPU that reading and writing take, beside PynamoDB and pydynox, against canned replies."""

import json
import sys
import threading
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from benchmarks.support.processes import peer, peer_python
from benchmarks.support.results import Result, milliseconds, ratio
from benchmarks.support.timing import interleave
from tablestock.table.upgrading.record import ADDRESS, LAYOUT

PYDYNOX = "pydynox==1.8.0"


def _row(number: int) -> dict[str, Any]:
    texts = {
        "PK": "SHELF#1",
        "SK": f"WARE#{number}",
        "ID": str(number),
        "ts_life": f"{number:024}",
        "ts_write": f"{number:024}",
        "name": f"Loose-leaf tea, blend {number}",
        "sku": f"TEA-{number:05}",
        "category": "Beverages",
        "description": "Black tea with cardamom, cinnamon and ginger, in a tin of 250 g.",
        "added": "2026-03-01T09:30:00.000000+00:00",
    }
    numbers = {"price": "18.5", "quantity": "39", "sold": str(number + 1), "version": "7"}
    row = {name: {"S": it} for name, it in texts.items()} | {"on_sale": {"BOOL": True}}
    return row | {name: {"N": it} for name, it in numbers.items()}


_RECORD = {
    "marks": {"S": json.dumps({"SHELF#WARE": ""})},
    "state": {"S": json.dumps({"layout": LAYOUT, "oldest": LAYOUT})},
}
_REPLIES = {
    name: json.dumps(reply).encode()
    for name, reply in {
        "GetItem": {"Item": _row(0)},
        "UpdateItem": {"Attributes": _row(0)},
        "Query": {"Items": list(map(_row, range(100))), "Count": 100, "ScannedCount": 100},
        "record": {"Item": _RECORD},
    }.items()
}


class _Canned(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = -1

    def do_POST(self) -> None:
        request = self.rfile.read(int(self.headers["Content-Length"]))
        operation = self.headers["X-Amz-Target"].rpartition(".")[2]
        body = _REPLIES["record" if ADDRESS.pk.encode() in request else operation]
        self.send_response(200)
        self.send_header("Content-Type", "application/x-amz-json-1.0")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("x-amz-crc32", str(zlib.crc32(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        pass


@contextmanager
def canned_server() -> Iterator[str]:
    with ThreadingHTTPServer(("127.0.0.1", 0), _Canned) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def measure(
    folder: Path, rounds: int = 15, count: int = 100, with_pydynox: bool = True
) -> Iterator[Result]:
    pythons: dict[str, str | Path] = {"tablestock": sys.executable, "pynamodb": sys.executable}
    if with_pydynox:
        pythons["pydynox"] = peer_python("pydynox", PYDYNOX)
    with canned_server() as url, ExitStack() as stack:
        # Each library has a process of its own, whose CPU time leaves the server's out.
        sides = {
            library: stack.enter_context(peer(python, "cpu_sides", library, url, folder=folder))
            for library, python in pythons.items()
        }
        for job, subject, other, target in [
            ("page", "A page of 100 entities, every attribute read", "pydynox", 0.75),
            ("get", "A get", "pynamodb", 1),
            ("update", "A versioned update", "pynamodb", 1),
        ]:
            if other in sides:
                turns = (partial(sides[it], job, count) for it in ("tablestock", other))
                ours, theirs = interleave(rounds, *turns)
                yield Result(subject, f"{milliseconds(ours)}; {other} {milliseconds(theirs)}")
                yield ratio(f"Our CPU to {other}'s", ours, theirs, at_most=target)
