"""A browser behind a Lambda function URL: requests become events, in AWS's payload format 2.0."""

import json
import subprocess
import sys
from base64 import b64decode, b64encode
from contextlib import contextmanager
from http.cookies import SimpleCookie
from urllib.parse import urlencode, urlsplit

from django.http import HttpResponse
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart

from tests.support.visitors import Visitor

HOST = "abcdefg.lambda-url.us-east-1.on.aws"
SCHEDULED = {"version": "0", "source": "aws.events", "detail-type": "Scheduled Event", "detail": {}}
_RUNTIME = """
import json, os, sys
answers = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)
from tablestock.aws_lambda import handler
for line in sys.stdin:
    print(json.dumps(handler(json.loads(line), None)), file=answers, flush=True)
"""


def url_event(url, method="GET", body=b"", cookies=(), **headers):
    parts = urlsplit(url)
    http = {"method": method, "path": parts.path, "protocol": "HTTP/1.1", "sourceIp": "192.0.2.7"}
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    return {
        "version": "2.0",
        "routeKey": "$default",
        "rawPath": parts.path,
        "rawQueryString": parts.query,
        "headers": {"host": HOST, "x-forwarded-proto": "https"} | headers,
        "requestContext": {"domainName": HOST, "http": http},
        "isBase64Encoded": bool(body),
        **({"body": b64encode(body).decode()} if body else {}),
        **({"cookies": list(cookies)} if cookies else {}),
    }


class _Client:
    def __init__(self, invoke, domain, added):
        self.invoke, self.cookies = invoke, SimpleCookie()
        self.domain, self.added = domain, added

    def get(self, url):
        return self._send(url, "GET")

    def post(self, url, data, headers=None):
        if any(hasattr(value, "read") for value in data.values()):
            body, kind = encode_multipart(BOUNDARY, data), MULTIPART_CONTENT
        else:
            body, kind = urlencode(data, True).encode(), "application/x-www-form-urlencoded"
        return self._send(url, "POST", body, content_type=kind, origin=f"https://{self.domain}")

    def _send(self, url, method, body=b"", **headers):
        jar = [f"{name}={each.coded_value}" for name, each in self.cookies.items() if each.value]
        answer = self.invoke(url_event(url, method, body, jar, **headers, **self.added))
        for cookie in answer.get("cookies", ()):
            self.cookies.load(cookie)
        content = b64decode(answer["body"]) if answer["isBase64Encoded"] else answer["body"]
        return HttpResponse(content, status=answer["statusCode"], headers=answer["headers"])


def visitor_of(invoke, domain=HOST, **added):
    """`added` are the headers that a proxy at `domain` adds."""
    visitor = Visitor()
    visitor.client = _Client(invoke, domain, added)
    return visitor


@contextmanager
def function(package, env, python=sys.executable):
    """Yields `invoke(event)` for a process with only the package and the standard library."""
    options = {"cwd": package, "env": env | {"PYTHONPATH": str(package)}, "text": True}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([python, "-SB", "-c", _RUNTIME], **options, **pipes) as process:

        def invoke(event):
            print(json.dumps(event), file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())

        yield invoke
