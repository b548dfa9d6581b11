"""The pages of projects, memberships and games."""

from typing import Any

from django import forms
from django.http import HttpRequest

from catalog.models import Game, Membership, Project, User, games, memberships, projects
from catalog.models.user import can_see
from catalog.projects import members
from tablestock import Entity
from tablestock.web import Pages, entity_form, is_staff


class ProjectPages(Pages[Project]):
    repository = projects
    fields = ["name", "description"]

    def can_view(self, request: HttpRequest, parent_id: str) -> bool:
        return True

    def detail_context(self, request: HttpRequest, entity: Project) -> dict[str, Any]:
        page = self.sealed_page(request, memberships.to(entity.id))
        shown = [
            (membership, user)
            for membership, user in members.with_users(page)
            if user is None or can_see(request.user, user)
        ]
        return {"page": page, "members": shown, "member_form": member_form(request)}


class GamePages(Pages[Game]):
    repository = games
    fields = ["name", "description"]

    def can_view(self, request: HttpRequest, parent_id: str) -> bool:
        return True

    def can_change(self, request: HttpRequest, parent_id: str) -> bool:
        return is_staff(request) or getattr(request.user, "user_id", None) == parent_id


class MembershipPages(Pages[Membership]):
    repository = memberships
    fields = ["role"]

    def can_view(self, request: HttpRequest, parent_id: str) -> bool:
        return True

    def reference_is_allowed(self, request: HttpRequest, name: str, target: Entity) -> bool:
        return not (isinstance(target, User) and target.archived)

    def create(self, request: HttpRequest, entity: Membership, data: dict[str, Any]) -> None:
        members.add_member(entity)


def member_form(request: HttpRequest, data: Any = None) -> forms.Form:
    form = entity_form(Membership, ["role"])(data)
    form.fields = {"parent_id": MembershipPages().picker_for(request, "parent_id"), **form.fields}
    return form
