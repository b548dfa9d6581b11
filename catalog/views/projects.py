"""The pages of projects, memberships and games."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from catalog import operations, queries
from catalog.models import Game, Membership, Project, User, games, memberships, projects
from catalog.models.user import can_see
from tablestock import AlreadyExists, Entity, Invalid, Refused
from tablestock.web import (
    Pages,
    add_errors,
    crumbs_to,
    entity_form,
    is_staff,
    post_only,
    staff_only,
    url_for,
)


class ProjectPages(Pages[Project]):
    repository = projects
    fields = ["name", "description"]

    def can_view(self, request: HttpRequest, parent_id: str) -> bool:
        return True

    def detail_context(self, request: HttpRequest, entity: Project) -> dict[str, Any]:
        page = self.sealed_page(request, memberships.to(entity.id))
        shown = [
            (membership, user)
            for membership, user in queries.with_users(page)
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
        operations.add_member(entity)


def member_form(request: HttpRequest, data: Any = None) -> forms.Form:
    form = entity_form(Membership, ["role"])(data)
    form.fields = {"parent_id": MembershipPages().picker_for(request, "parent_id"), **form.fields}
    return form


@staff_only
@post_only
def add_member(request: HttpRequest, id: str) -> HttpResponse:
    project, form = projects.get(id), member_form(request, request.POST)
    status = 400
    if form.is_valid():
        membership = Membership(id=id, **form.cleaned_data)
        try:
            operations.add_member(membership)
        except AlreadyExists as error:
            if isinstance(error.current, Membership) and error.current.role == membership.role:
                return _back(request, project, "They are a member already.")
            form.add_error("parent_id", "They are a member already, in another role.")
            status = 409
        except (Invalid, Refused) as error:
            add_errors(form, error)
            status = 409
        else:
            return _back(request, project, "The member is added.")
    context = ProjectPages().detail_context(request, project) | {
        "title": str(project),
        "crumbs": crumbs_to(project)[:1],
        "entity": project,
        "can_change": True,
        "member_form": form,
    }
    return render(request, "project/detail.html", context, status=status)


@staff_only
@post_only
def remove_member(request: HttpRequest, id: str) -> HttpResponse:
    project = projects.get(id)
    operations.remove_member(id, request.POST.get("parent_id", ""))
    return _back(request, project, "The member is removed.")


def _back(request: HttpRequest, project: Project, message: str) -> HttpResponse:
    messages.success(request, message)
    return redirect(url_for(project))
