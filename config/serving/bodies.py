"""Refuses a body past the shop's limits from its headers, or waitress would first store it all."""

from copy import copy
from typing import Any

from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.utilities import RequestEntityTooLarge

from config.limits import largest_body, too_large


class _TooLarge(RequestEntityTooLarge):  # type: ignore[misc]
    def to_response(self, ident: object = None) -> tuple[str, list[tuple[str, str]], bytes]:
        response = too_large(path=self.body)
        return f"{self.code} {self.reason}", list(response.items()), response.content


class _Parser(HTTPRequestParser):  # type: ignore[misc]
    adj: Any
    error: Any

    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        if self.body_rcv is not None:
            self.adj = copy(self.adj)
            self.adj.max_request_body_size = largest_body(self.path) + 1

    def received(self, data: bytes) -> int:
        consumed: int = super().received(data)
        if isinstance(self.error, RequestEntityTooLarge):
            self.error, self.expect_continue = _TooLarge(self.path), False
        return consumed


class LimitedChannel(HTTPChannel):  # type: ignore[misc]
    parser_class = _Parser
