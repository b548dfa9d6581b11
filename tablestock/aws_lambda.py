"""A project on AWS Lambda: its pages behind a function URL, and its commands on a schedule.

The project is the one that DJANGO_SETTINGS_MODULE names, or else the shop.
"""

import gc
import io
import json
import os
import signal
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib.util import find_spec
from threading import current_thread, main_thread
from typing import Any

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command, get_commands, load_command_class
from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver
from django.utils.crypto import constant_time_compare

from tablestock.extras import require_extra
from tablestock.launcher import site_module

require_extra("lambda")
from apig_wsgi import make_lambda_handler  # noqa: E402

__all__ = ["handler"]

# Lambda's limit on an event and on its answer, as JSON. A file is in base64 there: a third larger.
LARGEST_PAYLOAD = 6 * 2**20
LARGEST_UPLOAD = 4 * 2**20
# Kept back from the function's time, to answer in.
LAST_SECONDS = 2

_TOO_LARGE = (
    "This download is too large: the site runs on AWS Lambda, which sends at most 6 MB. "
    "Choose a smaller part, such as fewer days, or ask whoever runs the site to export it."
)
_TOO_SLOW = (
    "This took longer than AWS Lambda allows, so it was stopped. Part of it may have been saved. "
    "Send it again to go on, send a smaller part, or ask whoever runs the site to do it."
)

_Json = dict[str, Any]


class _Stopped(BaseException):
    """Not an `Exception`, which Django would turn into its own error page."""


def handler(event: _Json, context: Any) -> _Json:
    if event.get("detail-type") == "Scheduled Event":
        commands = getattr(settings, "TABLESTOCK_LAMBDA_SCHEDULE", ())
        return {name: _run(name, context) for name in commands}
    if event.get("version") != "2.0":
        raise ValueError("The handler takes a function URL's event or a scheduled event.")
    try:
        with _time_limit(context):
            answer = _serve(event, context)
    except _Stopped as stopped:
        return _refusal(*stopped.args)
    return answer if len(json.dumps(answer)) <= LARGEST_PAYLOAD else _refusal(413, _TOO_LARGE)


def _run(name: str, context: Any) -> str:
    command, output = load_command_class(get_commands()[name], name), io.StringIO()
    seconds = _seconds_left(context)
    # One that knows its time stops between two pieces of work, ahead of the hard limit.
    timed = {"seconds": 0.9 * seconds} if seconds and getattr(command, "timed", False) else {}
    try:
        with _time_limit(context):
            call_command(command, stdout=output, **timed)
    except _Stopped:
        raise TimeoutError(f"{name} was stopped at the function's time limit.") from None
    return output.getvalue().strip()


def _seconds_left(context: Any) -> float:
    """0 where there is no limit: Lambda gives one, but a script or a test need not."""
    left: float = getattr(context, "get_remaining_time_in_millis", lambda: 0)() / 1000
    return max(left - LAST_SECONDS, left / 2)


def _refusal(status: int, message: str) -> _Json:
    headers = {"content-type": "text/plain; charset=utf-8", "cache-control": "no-store"}
    return {"statusCode": status, "headers": headers, "body": message, "isBase64Encoded": False}


@contextmanager
def _time_limit(context: Any) -> Iterator[None]:
    """Stop the block before Lambda does, whose own answer gives no reason."""

    def stop(*_: object) -> None:
        raise _Stopped(504, _TOO_SLOW)

    if not (seconds := _seconds_left(context)) or current_thread() != main_thread():
        yield
        return
    signal.signal(signal.SIGALRM, stop)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


def _site(environ: _Json, start_response: Any) -> Iterator[bytes]:
    # A visitor can send these headers, so they say what Lambda itself saw.
    environ.pop("HTTP_X_FORWARDED_HOST", None)
    if _came_through_cloudfront(environ):
        environ["HTTP_HOST"] = os.environ["TABLESTOCK_DOMAIN"]
        # With its port. A function URL keeps only the visitor's own claim from X-Forwarded-For.
        if viewer := environ.get("HTTP_CLOUDFRONT_VIEWER_ADDRESS"):
            environ["REMOTE_ADDR"] = viewer.rpartition(":")[0].strip("[]")
    environ["HTTP_X_FORWARDED_FOR"] = environ["REMOTE_ADDR"]
    environ["HTTP_X_FORWARDED_PROTO"] = environ["wsgi.url_scheme"] = "https"
    environ["tablestock.largest_upload"] = LARGEST_UPLOAD
    size = 0
    with closing(_application(environ, start_response)) as chunks:
        for chunk in chunks:
            # Without reading the rest of a long export, only to refuse it.
            if (size := size + len(chunk)) > LARGEST_PAYLOAD:
                raise _Stopped(413, _TOO_LARGE)
            yield chunk


def _came_through_cloudfront(environ: _Json) -> bool:
    sent, secret = environ.pop("HTTP_X_TABLESTOCK_EDGE", ""), os.getenv("TABLESTOCK_EDGE_SECRET")
    return bool(secret and constant_time_compare(sent, secret))


def _start() -> Any:
    if "DJANGO_SETTINGS_MODULE" not in os.environ:
        os.environ["DJANGO_SETTINGS_MODULE"] = site_module("config.settings").__name__
    if getattr(settings, "TABLESTOCK", {}).get("BACKEND") != "aws" and not find_spec("moto"):
        raise ImproperlyConfigured(
            "Lambda keeps no files, so this package has no embedded table. "
            "Set TABLESTOCK_BACKEND=aws, and let the settings pass it on as TABLESTOCK['BACKEND']."
        )
    # Starting up makes many objects and no garbage.
    gc.disable()
    application = get_wsgi_application()
    get_resolver().url_patterns  # noqa: B018
    gc.freeze()
    gc.enable()
    return application


_application = _start()
_serve = make_lambda_handler(_site)
