"""Django's test client, made to fill in and send forms as a browser does."""

from urllib.parse import urljoin

from bs4 import BeautifulSoup
from django.test import Client

from accounts.models import SignedIn


class Visitor:
    def __init__(self, account=None, **defaults):
        self.client = Client(enforce_csrf_checks=True, **defaults)
        self.origin = f"http://{defaults.get('HTTP_HOST', 'testserver')}"
        if account:
            self.client.force_login(SignedIn.of(account))

    def open(self, url):
        return self._land(url, self.client.get(url))

    def post(self, url, data):
        return self._land(url, self.client.post(url, data, headers={"origin": self.origin}))

    def _land(self, url, response):
        if response.status_code in (301, 302):
            return self.open(urljoin(url, response["Location"]))
        return Page(self, url, response)


class Page:
    def __init__(self, visitor, url, response):
        self.visitor, self.url, self.response = visitor, url, response
        self.status = response.status_code
        self.html = BeautifulSoup(response.getvalue(), "html.parser")
        self.text = " ".join((self.html.main or self.html).get_text(" ").split())

    def __repr__(self):
        return f"<{self.status} {self.url}: {self.text[:600]}>"

    def links(self, label):
        return [a["href"] for a in self.html.find_all("a") if a.get_text().strip() == label]

    def follow(self, label):
        return self.visitor.open(urljoin(self.url, self.links(label)[0]))

    def form(self, label, /, **typed):
        """The URL and the data that pressing this button would send."""
        button = next(b for b in self.html.find_all("button") if b.get_text().strip() == label)
        owner = button.get("form")
        form = self.html.find(id=owner) if owner else button.find_parent("form")
        data = form_values(form)
        if button.get("name"):
            data[button["name"]] = button.get("value", "")
        known = {field.get("name") for field in form.find_all(["input", "textarea", "select"])}
        assert known >= typed.keys(), f"No such field: {typed.keys() - known}"
        data = {name: value for name, value in (data | typed).items() if value is not None}
        return urljoin(self.url, button.get("formaction") or form.get("action", "")), data

    def press(self, label, /, **typed):
        return self.visitor.post(*self.form(label, **typed))


def form_values(form):
    values = {}
    for field in form.find_all(["input", "textarea", "select"], attrs={"name": True}):
        if field.name == "textarea":
            values[field["name"]] = field.get_text().removeprefix("\n").replace("\n", "\r\n")
        elif field.name == "select":
            values[field["name"]] = (field.find(selected=True) or field.option)["value"]
        elif field.get("type") not in ("checkbox", "radio"):
            values[field["name"]] = field.get("value", "")
        elif field.has_attr("checked"):
            values[field["name"]] = field.get("value", "on")
    return values
