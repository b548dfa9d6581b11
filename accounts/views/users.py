"""The users' pages. Anyone may see those who are public, and staff also see their accounts."""

from dataclasses import replace
from functools import partial
from typing import Any

from django import forms
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest

from accounts import queries
from accounts.forms import NewUserForm
from accounts.models import signed_in
from accounts.operations import remove_user
from catalog.models import User, games, memberships, users
from catalog.models.user import can_see
from catalog.queries import with_projects
from catalog.views.projects import GamePages
from tablestock import Page, is_upgraded, side_by_side
from tablestock.auth import Account
from tablestock.web import Pages, is_staff

PREVIEW = 10


class UserPages(Pages[User]):
    repository = users
    fields = ["name", "description"]

    def can_view(self, request: HttpRequest, parent_id: str) -> bool:
        return True

    def entity_is_visible(self, request: HttpRequest, entity: User) -> bool:
        return can_see(request.user, entity)

    def set_aside_as(self, entity: User) -> str:
        return "archived" if entity.archived else ""

    def create_form(self) -> type[forms.Form]:
        return NewUserForm

    def context_for_list(self, request: HttpRequest, page: Page[User]) -> dict[str, Any]:
        if not is_staff(request):
            return {}
        upgraded, more = is_upgraded(Account.words), False
        query = request.GET.get("q", "").strip()
        if query and "cursor" not in request.GET:
            (found, hits, more), guest, accounts = side_by_side(
                lambda: queries.find_by_account(query) if upgraded else ([], {}, False),
                lambda: queries.guest_with(query),
                partial(queries.accounts_by_user, page),
            )
            people, accounts = filter(None, [guest, *found, *page]), accounts | hits
            page = replace(page, items=list({user.id: user for user in people}.values()))
        else:
            accounts = queries.accounts_by_user(page)
        return {
            "page": page,
            "people": [(user, accounts.get(user.id)) for user in page],
            "more_accounts": more,
            "needs_upgrade": not upgraded,
        }

    def detail_context(self, request: HttpRequest, entity: User) -> dict[str, Any]:
        def projects() -> dict[str, Any]:
            joined = memberships.of(entity.id).page(size=PREVIEW)
            return {"memberships": with_projects(joined), "more_memberships": joined.next_cursor}

        staff = is_staff(request)
        context, account, played = side_by_side(
            projects,
            lambda: queries.account_of(entity) if staff else None,
            lambda: games.of(entity.id).page(size=PREVIEW),
        )
        return {
            **context,
            "account": account,
            "games": played,
            "can_change_games": GamePages().can_change(request, entity.id),
        }

    def delete(self, request: HttpRequest, entity: User) -> User | None:
        if entity.id == signed_in(request).user_id:
            raise PermissionDenied("You cannot remove yourself. Ask another member of staff.")
        if remove_user(entity):
            return self.repository.get_or_none(entity.id)
        return None
