"""The pages of projects, memberships and games."""

from typing import Any

from django.http import HttpRequest

from catalog import queries
from catalog.models import (
    Game,
    Membership,
    Project,
    games,
    memberships,
    projects,
)
from tablestock.web import Pages
from tablestock.web.access import is_staff


class ProjectPages(Pages[Project]):
    repository = projects
    fields = ["name", "description"]

    def detail_context(self, request: HttpRequest, entity: Project) -> dict[str, Any]:
        page = memberships.to(entity.id).page(request.GET.get("cursor"))
        return {"page": page, "members": queries.with_users(page)}


class GamePages(Pages[Game]):
    repository = games
    fields = ["name", "description"]

    def can_change(self, request: HttpRequest, parent_id: str) -> bool:
        return is_staff(request) or getattr(request.user, "user_id", None) == parent_id


class MembershipPages(Pages[Membership]):
    repository = memberships
    fields = ["role"]
