"""The aws backend. botocore signs and sends; the JSON and the retries are left to us."""

import os
import threading
import zlib
from contextvars import ContextVar
from typing import Any

import boto3
from botocore import exceptions as boto
from botocore import xform_name
from botocore.config import Config
from botocore.handlers import add_retry_headers

from tablestock.table.errors import Misconfigured
from tablestock.table.faults import EXPIRED, Transient, error_code, redacted
from tablestock.table.transport.protocol import Json, Reply, decode, encode
from tablestock.table.transport.retries import off_the_clock

# More than the threads of a server worker or the usual 100 buyers of a race, so none reconnects.
POOL_SIZE = 160

_CONFIG = Config(
    parameter_validation=False,
    retries={"total_max_attempts": 1, "mode": "standard"},
    max_pool_connections=POOL_SIZE,
    connect_timeout=1,
    # botocore would build its own twice for each call.
    user_agent=f"Tablestock Boto3/{boto3.__version__}",
)
_timeout: ContextVar[float] = ContextVar("timeout")


class AwsTransport:
    def __init__(self) -> None:
        self._clients: dict[int, Any] = {}
        self._lock = threading.Lock()

    def open(self) -> Any:
        """A client for each process: a fork must not share its parent's sockets."""
        pid = os.getpid()
        if client := self._clients.get(pid):
            return client
        with off_the_clock(), self._lock:
            return self._clients.get(pid) or self._clients.setdefault(pid, new_client())

    def whereabouts(self) -> str:
        return f"at {self.open().meta.endpoint_url}"

    def send(self, operation: str, request: Json, timeout: float) -> Reply:
        _timeout.set(timeout)
        try:
            reply: Reply = getattr(self.open(), xform_name(operation))(**request)["Reply"]
        except boto.ClientError as error:
            if "Reply" not in error.response:
                # Not DynamoDB's answer, but that of the service which issues credentials.
                code = error.response["Error"].get("Code")
                raise _unusable(f"no credentials were issued ({code})") from error
            reply = error.response["Reply"]
        except (boto.EndpointConnectionError, boto.ConnectTimeoutError) as error:
            endpoint = redacted(error.kwargs["endpoint_url"])
            raise Transient(f"could not connect to {endpoint}") from error
        except (boto.ConnectionError, boto.HTTPClientError, boto.IncompleteReadError) as error:
            raise Transient("no reply came from the endpoint", in_doubt=True) from error
        except boto.BotoCoreError as error:
            # A client remembers that it found no credentials, even if they turn up later.
            self._clients.clear()
            raise _unusable(str(error)) from error
        if error_code(reply) in EXPIRED:
            # A new client asks the chain of credentials again.
            self._clients.clear()
        return reply

    def close(self) -> None:
        if client := self._clients.pop(os.getpid(), None):
            client.close()


def new_client() -> Any:
    try:
        session = boto3.Session(region_name=os.environ.get("AWS_REGION"))
        client = session.client("dynamodb", config=_CONFIG)
    except (boto.BotoCoreError, ValueError) as error:
        advice = " Check AWS_DEFAULT_REGION, AWS_PROFILE and AWS_ENDPOINT_URL_DYNAMODB."
        raise _unusable(str(error), advice) from error
    events = client.meta.events
    events.register("provide-client-params.dynamodb", _hold_request)
    events.register("before-call.dynamodb", _give_request)
    events.register("before-parse.dynamodb", _take_reply)
    # Its retries are off, so these would only cost time.
    events.unregister("request-created", add_retry_headers)
    events.unregister("needs-retry.dynamodb", unique_id="retry-config-dynamodb")
    return client


def _unusable(cause: str, advice: str = "") -> Misconfigured:
    return Misconfigured(f"DynamoDB cannot be used: {redacted(cause).rstrip('.')}.{advice}")


def _hold_request(params: Json, context: Json, **_: Any) -> Json:
    """It is DynamoDB's JSON already, so botocore's serializer is given next to nothing."""
    context["request"] = params
    # The names of the tables can decide the endpoint.
    if "RequestItems" in params:
        return {"RequestItems": {table: {} for table in params["RequestItems"]}}
    return {name: params[name] for name in ("TableName", "ClientRequestToken") if name in params}


def _give_request(params: Json, context: Json, **_: Any) -> None:
    params["body"] = encode(context.pop("request"))
    context["read_timeout"] = _timeout.get()


def _take_reply(response_dict: Json, customized_response_dict: Json, **_: Any) -> None:
    """In place of botocore's parser, which reads an empty reply as "done" or "no such row"."""
    status, body = response_dict["status_code"], response_dict["body"]
    checksum = response_dict["headers"].get("x-amz-crc32")
    if checksum is not None and checksum != str(zlib.crc32(body)):
        raise Transient("a reply was damaged on its way", in_doubt=True)
    customized_response_dict["Reply"] = Reply(status, _content(status, body.strip()))
    response_dict["body"] = b"{}"


def _content(status: int, body: bytes) -> Json:
    if body.startswith(b"{") or (status < 300 and not body):
        try:
            return decode(body)
        except ValueError:
            raise Transient("a reply was empty or cut short", in_doubt=True) from None
    if status < 300:
        raise Misconfigured("The endpoint is not DynamoDB. Check AWS_ENDPOINT_URL_DYNAMODB.")
    # A proxy's own error page: its status is all that we can use.
    return {}
