"""The pages of users. `accounts` adds what it knows of them."""

from typing import Any

from django.http import HttpRequest

from catalog.models import User, games, memberships, users
from catalog.models.user import PRIVATE, can_see
from catalog.projects.pages import GamePages
from catalog.queries import with_projects
from tablestock.web import Pages

PREVIEW = 10


class UserPages(Pages[User]):
    repository = users
    fields = ["name", "description"]

    def entity_is_visible(self, request: HttpRequest, entity: User) -> bool:
        return can_see(request.user, entity)

    def detail_context(self, request: HttpRequest, entity: User) -> dict[str, Any]:
        joined = memberships.of(entity.id).page(size=PREVIEW)
        return {
            "games": games.of(entity.id).page(size=PREVIEW),
            "can_change_games": GamePages().can_change(request, entity.id),
            "memberships": with_projects(joined),
            "more_memberships": joined.next_cursor,
        }

    def save_edited(
        self, request: HttpRequest, entity: User, changes: dict[str, Any], data: dict[str, Any]
    ) -> User:
        if changes and entity.private:
            # Until the upgrade marks a customer, it is their name that keeps them private.
            changes = changes | {"visibility": PRIVATE}
        return super().save_edited(request, entity, changes, data)

    def set_aside_as(self, entity: User) -> str:
        return "archived" if entity.archived else ""
