"""Every row names its organisation, and every index is within one."""

import tablestock as ts
from tablestock import Entity, Flag, Reference, Text, Timestamp


class Org(Entity):
    key = ts.independent("ORG", listed=False, auto_id=True)
    name: Text = Text(required=True)


class Member(Entity):
    """Its ID is its user's, which no later account of the same name gets."""

    key = ts.child_of(Org, "MEMBER")
    username: Text = Text(required=True)
    role: Text = Text(required=True, choices=("viewer", "editor", "admin"))

    of_user = ts.sorted_by("parent_id", within="id")


class Project(Entity):
    key = ts.independent("TRACKED", listed=False, auto_id=True)
    org: Reference = Reference(Org, required=True, on_delete="cascade")
    name: Text = Text(required=True)

    one_name = ts.unique("name", within="org", ignore_case=True)


class Issue(Entity):
    key = ts.independent("ISSUE", listed=False, auto_id=True)
    org: Text = Text(required=True)
    project: Reference = Reference(Project, required=True, within="org", on_delete="cascade")
    title: Text = Text(required=True)
    body: Text = Text(max_length=10_000, multiline=True)
    assignee: Text = Text(help_text="A member's ID.")
    closed: Flag = Flag()
    created: Timestamp = Timestamp(auto="created")

    newest = ts.sorted_by("created", within="org")
    by_state = ts.sorted_by("created", within=("org", "closed"))
    words = ts.searchable("title", within="org")
    open = ts.counted(within="project", when=lambda closed: not closed)


class Event(Entity):
    key = ts.child_of(Org, "EVENT", auto_id=True)
    issue: Text = Text()
    text: Text = Text(max_length=300)


class Notice(Entity):
    key = ts.child_of(Org, "NOTICE")
    member: Text = Text()
    text: Text = Text(max_length=300)

    of_member = ts.sorted_by("id", within=("parent_id", "member"))


orgs, projects, issues = ts.Independents(Org), ts.Independents(Project), ts.Independents(Issue)
members, events, notices = ts.Children(Member), ts.Children(Event), ts.Children(Notice)
