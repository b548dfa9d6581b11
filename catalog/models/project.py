"""Projects, their members, and users' games."""

from catalog.models.named import Named
from catalog.models.user import User
from tablestock import (
    Children,
    Entity,
    Independents,
    Links,
    Text,
    child_of,
    independent,
    link,
    searchable,
)


class Project(Named):
    key = independent("PROJECT")

    words = searchable("name", "id")


class Game(Named):
    key = child_of(User, "GAME")


class Membership(Entity):
    key = link(User, Project, "MEMBERSHIP")

    role: Text = Text(max_length=100, required=True)


projects = Independents(Project)
games = Children(Game)
memberships = Links(Membership)
