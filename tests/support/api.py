"""A client of a JSON API."""

import json

from django.test import Client

from accounts.operations import open_account
from tablestock.auth import create_token
from tests.support.rows import all_rows


class Caller:
    def __init__(self, account=None, token=""):
        self.token = token or (account and create_token(account))

    def send(self, method, url, data=None, *, etag="", key="", body=None, **more):
        headers = {"authorization": self.token and f"Bearer {self.token}", "accept": "*/*"}
        headers |= {"if-match": etag, "idempotency-key": key}
        body = body or ("" if data is None else json.dumps(data))
        options = {"content_type": "application/json", **more}
        headers = {name: value for name, value in headers.items() if value}
        reply = Client(enforce_csrf_checks=True).generic(
            method, url, body, headers=headers, **options
        )
        if reply.status_code >= 400 and method != "HEAD":
            assert reply["Content-Type"] == "application/problem+json", reply.content
            assert reply.json()["status"] == reply.status_code
        return reply

    def get(self, url, **more):
        return self.send("GET", url, **more)

    def post(self, url, data=None, **more):
        return self.send("POST", url, data, **more)

    def patch(self, url, data):
        """With the present ETag."""
        return self.send("PATCH", url, data, etag=self.get(url).get("ETag", '"none"'))

    def delete(self, url):
        return self.send("DELETE", url, etag=self.get(url).get("ETag", '"none"'))

    def make(self, url, data=None, **more):
        reply = self.post(url, data, **more)
        assert reply.status_code in (200, 201), reply.content
        return reply.json()

    def listed(self, url, name="id"):
        """One value of each result, on all pages."""
        found = []
        while url:
            reply = self.get(url)
            assert reply.status_code == 200, reply.content
            found += [result[name] for result in reply.json()["results"]]
            url = reply.json()["next"]
        return found


def caller(username, **options):
    return Caller(open_account(username, None, **options))


def stored_rows():
    """Without the counts of requests."""
    return [row for row in all_rows() if not row["PK"]["S"].startswith("ATTEMPTS#")]


def statuses(replies):
    return sorted(reply.status_code for reply in replies)
