"""The forms on a project's page, which lead back to it."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from catalog.models import Membership, Project, projects
from catalog.projects import members
from catalog.projects.pages import ProjectPages, member_form
from tablestock import AlreadyExists, Invalid, Refused
from tablestock.web import add_errors, crumbs_to, post_only, staff_only, url_for


@staff_only
@post_only
def add_member(request: HttpRequest, id: str) -> HttpResponse:
    project, form = projects.get(id), member_form(request, request.POST)
    status = 400
    if form.is_valid():
        membership = Membership(id=id, **form.cleaned_data)
        try:
            members.add_member(membership)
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
    members.remove_member(id, request.POST.get("parent_id", ""))
    return _back(request, project, "The member is removed.")


def _back(request: HttpRequest, project: Project, message: str) -> HttpResponse:
    messages.success(request, message)
    return redirect(url_for(project))
