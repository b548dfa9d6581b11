import json
import os
import subprocess
import sys
from types import SimpleNamespace

import pytest

from tablestock import write_each
from tablestock.table.schema.entities import entity_types
from tablestock.tasks import run_due
from tablestock.testing import count_calls
from tests.support.api import Caller, caller, statuses, stored_rows
from tests.support.commands import ROOT
from tests.support.rows import at_once

# The shop's other tests must not meet these types.
_before = list(entity_types)
from examples.tracker import models, tasks  # noqa: E402

TYPES = [it for it in entity_types[len(_before) :] if it.__module__ == models.__name__]
entity_types[:] = [it for it in entity_types if it not in TYPES]


@pytest.fixture(autouse=True)
def tracker(settings):
    settings.ROOT_URLCONF = "examples.tracker.urls"
    entity_types.extend(TYPES)
    yield
    entity_types[:] = [it for it in entity_types if it not in TYPES]


def tenant(username, title):
    admin = caller(username)
    id = admin.make("/orgs/", {"name": username.title()})["id"]
    url = f"/orgs/{id}/"
    project = admin.make(f"{url}projects/", {"name": "Site"})["id"]
    issue = admin.make(f"{url}issues/", {"project": project, "title": title})["id"]
    return SimpleNamespace(admin=admin, id=id, url=url, project=project, issue=issue)


@pytest.fixture
def acme():
    return tenant("acme", "Printer jams")


@pytest.fixture
def globex():
    return tenant("globex", "Printer merger")


def join(org, username, role):
    person = caller(username)
    return person, org.admin.make(f"{org.url}members/", {"username": username, "role": role})["id"]


def add_issues(org, count):
    new = (models.Issue(org=org.id, project=org.project, title="Printer") for _ in range(count))
    assert not any(error for _, error in write_each(new, lambda writes, it: writes.create(it)))


def test_it_has_under_300_lines():
    files = (ROOT / "examples/tracker").glob("*.py")
    assert sum(len(file.read_text().splitlines()) for file in files) < 300


def test_the_feed_and_the_open_count_follow_every_write(acme):
    admin, issue = acme.admin, f"{acme.url}issues/{acme.issue}/"
    admin.make(f"{acme.url}issues/", {"project": acme.project, "title": "No ink"})
    counts = []
    for change in ({"closed": True}, {"closed": False}, {"title": "Jam"}, None):
        assert (admin.patch(issue, change) if change else admin.delete(issue)).status_code < 300
        counts += admin.listed(f"{acme.url}projects/", "open_issues")
    assert counts == [1, 2, 2, 1]
    assert admin.listed(f"{acme.url}feed/?page_size=2", "text") == [
        "Deleted: Jam",
        "Changed: Jam",
        "Reopened: Printer jams",
        "Closed: Printer jams",
        "Opened: No ink",
        "Opened: Printer jams",
    ]


def test_issues_are_found_by_word_state_and_project(acme, globex):
    admin, url = acme.admin, f"{acme.url}issues/"
    other = admin.make(f"{acme.url}projects/", {"name": "App"})["id"]
    admin.make(url, {"project": other, "title": "No ink", "closed": True})
    assert admin.listed(url, "title") == ["No ink", "Printer jams"]
    assert admin.listed(f"{url}?search=printers", "title") == ["Printer jams"]
    assert admin.listed(f"{url}?closed=true", "title") == ["No ink"]
    assert admin.listed(f"{url}?project={other}", "title") == ["No ink"]
    assert admin.get(f"{url}?title=No ink").status_code == 400


def test_only_the_assignee_is_notified_and_only_once(acme):
    editor, id = join(acme, "lee", "editor")
    for change in ({"assignee": id}, {"title": "Jam"}):
        acme.admin.patch(f"{acme.url}issues/{acme.issue}/", change)
    assert editor.listed(f"{acme.url}notices/") == []
    run_due()
    (notice,) = editor.listed(f"{acme.url}notices/")
    tasks.notify.call(acme.issue, id, notice)
    assert editor.listed(f"{acme.url}notices/", "text") == ["Jam"]
    assert acme.admin.listed(f"{acme.url}notices/") == []
    assert acme.admin.get(f"{acme.url}notices/{notice}/").status_code == 404


@pytest.mark.parametrize(
    ("role", "expected"),
    [("viewer", [403, 403, 403]), ("editor", [201, 403, 403]), ("admin", [201, 201, 200])],
)
def test_a_role_decides_what_a_member_may_write(acme, role, expected):
    person, id = join(acme, "lee", role)
    replies = [
        person.post(f"{acme.url}issues/", {"project": acme.project, "title": "A"}),
        person.post(f"{acme.url}projects/", {"name": "App"}),
        person.patch(acme.url, {"name": "Ours"}),
    ]
    assert [reply.status_code for reply in replies] == expected
    assert person.post(f"{acme.url}feed/", {"text": "Forged"}).status_code == 403
    assert person.patch(f"{acme.url}members/{id}/", {"role": "admin"}).status_code == 403
    assert person.listed("/me/", "role") == [role]
    assert acme.admin.delete(f"{acme.url}members/{id}/").status_code == 204
    assert person.get(f"{acme.url}issues/").status_code == 403


def test_another_tenant_s_things_answer_as_those_that_do_not_exist(acme, globex):
    (their_member,) = globex.admin.listed(f"{globex.url}members/")
    (their_event,) = globex.admin.listed(f"{globex.url}feed/")
    add_issues(globex, 3)

    def answers(org, project, issue, member, event):
        mine, admin = acme.url, acme.admin
        urls = [f"/orgs/{org}/{it}" for it in ("", "issues/", "members/", "feed/", "projects/")]
        urls += [f"/orgs/{org}/issues/{issue}/", f"{mine}issues/{issue}/", f"{mine}feed/{event}/"]
        urls += [f"{mine}projects/{project}/", f"{mine}members/{member}/"]
        methods = ("GET", "PATCH", "DELETE")
        replies = [
            admin.send(how, url, {"title": "A"}, etag="*") for url in urls for how in methods
        ]
        for values in ({"project": project}, {"assignee": member}, {"org": org}):
            replies.append(admin.patch(f"{mine}issues/{acme.issue}/", values))
            new = {"title": "A", "project": acme.project} | values
            replies.append(admin.post(f"{mine}issues/", new))
        assert min(statuses(replies)) >= 400
        replies.append(admin.get(f"{mine}issues/?project={project}&page_size=1"))
        return [(reply.status_code, reply.json()) for reply in replies]

    before = stored_rows()
    real = answers(globex.id, globex.project, globex.issue, their_member, their_event)
    assert real == answers(*["none"] * 5)
    assert stored_rows() == before


def test_one_tenant_s_cursor_opens_no_other_s_list(acme, globex):
    add_issues(globex, 2)
    for query in ("issues/?page_size=1", "issues/?page_size=1&search=printer", "feed/?page_size=1"):
        link = globex.admin.get(globex.url + query).json()["next"]
        assert acme.admin.get(link).status_code == 403
        assert acme.admin.get(link.replace(globex.id, acme.id)).status_code == 400


def test_a_search_costs_the_same_whatever_others_have(acme, globex):
    def search():
        with count_calls() as usage:
            page = acme.admin.get(f"{acme.url}issues/?search=printer").json()
        return page, usage.capacity

    before = search()
    add_issues(globex, 60)
    assert search() == before


def test_a_project_s_name_is_unique_only_within_its_organisation(acme, globex):
    assert acme.admin.post(f"{acme.url}projects/", {"name": "SITE"}).status_code == 409


def test_one_key_opens_one_issue_with_one_row_in_the_feed(acme):
    new = {"project": acme.project, "title": "Once"}
    replies = at_once(*[lambda: acme.admin.post(f"{acme.url}issues/", new, key="k")] * 8)
    assert (statuses(replies), len({it.json()["id"] for it in replies})) == ([201] * 8, 1)
    assert acme.admin.listed(f"{acme.url}feed/", "text").count("Opened: Once") == 1


def test_deleting_an_organisation_leaves_nothing_of_it(acme, globex):
    assert acme.admin.delete(acme.url).status_code == 204
    assert [row for row in stored_rows() if acme.id in str(row)] == []
    assert len(globex.admin.listed(f"{globex.url}issues/")) == 1


def test_strangers_get_nothing(acme):
    urls = ["/me/", "/orgs/", acme.url, f"{acme.url}issues/", f"{acme.url}notices/"]
    assert {Caller().send(how, url).status_code for url in urls for how in ("GET", "HEAD")} == {401}


FIRST_REQUEST = """
from django.test import Client
client = Client(HTTP_HOST="localhost", HTTP_AUTHORIZATION="Bearer {token}")
print(client.post("/orgs/", dict(name="Acme"), "application/json").content.decode())
"""


@pytest.mark.slow
def test_it_runs_on_its_own_settings(tmp_path):
    own = {"DJANGO_SETTINGS_MODULE": "examples.tracker.settings", "SECRET_KEY": "for-a-trial"}

    def run(*arguments):
        command = [sys.executable, "-m", "django", *arguments]
        env = os.environ | own | {"TRACKER_DATA": str(tmp_path / "data")}
        done = subprocess.run(command, cwd=ROOT, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    run("createsuperuser", "--noinput", "--username", "kim", "--email", "kim@example.com")
    script = FIRST_REQUEST.format(token=run("create_token", "kim"))
    assert json.loads(run("shell", "-v", "0", "-c", script))["name"] == "Acme"
