"""The pages of users."""

from typing import Any

from django.http import HttpRequest

from catalog import queries
from catalog.models import (
    User,
    games,
    memberships,
    users,
)
from catalog.projects.pages import GamePages
from tablestock import Listing
from tablestock.web import Pages
from tablestock.web.access import is_staff

PREVIEW = 10


class UserPages(Pages[User]):
    repository = users
    fields = ["name", "description"]

    def listing(self, request: HttpRequest, parent_id: str) -> Listing[User]:
        return queries.visible(users.all(), archived=is_staff(request))

    def detail_context(self, request: HttpRequest, entity: User) -> dict[str, Any]:
        joined = memberships.of(entity.id).page(size=PREVIEW)
        return {
            "games": games.of(entity.id).page(size=PREVIEW),
            "can_change_games": GamePages().can_change(request, entity.id),
            "memberships": queries.with_projects(joined),
            "more_memberships": joined.next_cursor,
        }
