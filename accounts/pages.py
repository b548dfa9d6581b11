"""The users' pages, with what staff may know of their accounts."""

from dataclasses import replace
from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest

from accounts import queries
from accounts.models import signed_in
from accounts.operations import remove_user
from accounts.upgrades import mark_users
from catalog import user_pages
from catalog.models import User
from tablestock import Page, is_upgraded
from tablestock.auth import Account
from tablestock.web import is_staff


class UserPages(user_pages.UserPages):
    def context_for_list(self, request: HttpRequest, page: Page[User]) -> dict[str, Any]:
        if not is_staff(request):
            return {}
        upgraded, more = is_upgraded(Account.words) and is_upgraded(mark_users), False
        query = request.GET.get("q", "").strip()
        if query and upgraded and "cursor" not in request.GET:
            found, more = queries.find_by_account(query)
            page = replace(page, items=list({user.id: user for user in [*found, *page]}.values()))
        accounts = queries.accounts_by_user(page)
        return {
            "page": page,
            "people": [(user, accounts.get(user.id)) for user in page],
            "more_accounts": more,
            "needs_upgrade": not upgraded,
        }

    def detail_context(self, request: HttpRequest, entity: User) -> dict[str, Any]:
        account = queries.account_of(entity) if is_staff(request) else None
        return super().detail_context(request, entity) | {"account": account}

    def delete(self, request: HttpRequest, entity: User) -> User | None:
        if entity.id == signed_in(request).user_id:
            raise PermissionDenied("You cannot remove yourself. Ask another member of staff.")
        if remove_user(entity):
            return self.repository.get_or_none(entity.id)
        return None
