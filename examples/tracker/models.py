"""Every row names its organisation, and every index is within one."""

from tablestock import (
    Children,
    Entity,
    Flag,
    Independents,
    Reference,
    Text,
    Timestamp,
    child_of,
    counted,
    independent,
    searchable,
    sorted_by,
    unique,
)


class Org(Entity):
    key = independent("ORG", listed=False, auto_id=True)
    name: Text = Text(required=True)


class Member(Entity):
    """Its ID is its user's, which no later account of the same name gets."""

    key = child_of(Org, "MEMBER")
    username: Text = Text(required=True)
    role: Text = Text(required=True, choices=("viewer", "editor", "admin"))

    of_user = sorted_by("parent_id", within="id")


class Project(Entity):
    key = independent("TRACKED", listed=False, auto_id=True)
    org: Reference = Reference(Org, required=True, on_delete="cascade")
    name: Text = Text(required=True)

    one_name = unique("name", within="org", ignore_case=True)


class Issue(Entity):
    key = independent("ISSUE", listed=False, auto_id=True)
    org: Text = Text(required=True)
    project: Reference = Reference(Project, required=True, within="org", on_delete="cascade")
    title: Text = Text(required=True)
    body: Text = Text(max_length=10_000, multiline=True)
    assignee: Text = Text(help_text="A member's ID.")
    closed: Flag = Flag()
    created: Timestamp = Timestamp(auto="created")

    newest = sorted_by("created", within="org")
    by_state = sorted_by("created", within=("org", "closed"))
    words = searchable("title", within="org")
    open = counted(within="project", when=lambda closed: not closed)


class Event(Entity):
    key = child_of(Org, "EVENT", auto_id=True)
    issue: Text = Text()
    text: Text = Text(max_length=300)


class Notice(Entity):
    key = child_of(Org, "NOTICE")
    member: Text = Text()
    text: Text = Text(max_length=300)

    of_member = sorted_by("id", within=("parent_id", "member"))


orgs, projects, issues = Independents(Org), Independents(Project), Independents(Issue)
members, events, notices = Children(Member), Children(Event), Children(Notice)
