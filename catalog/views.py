"""The home page, and bringing back what was archived."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from catalog import queries
from catalog.models import Product, User, products
from tablestock import Independents
from tablestock.web import url_for
from tablestock.web.access import post_only, staff_only
from tablestock.web.views.base import quoted


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    page = queries.visible(products.all(), archived=False).page(size=6)
    return render(request, "home.html", {"title": "Shop", "page": page})


@staff_only
@post_only
def restore(
    request: HttpRequest, id: str, repository: Independents[User | Product, ...]
) -> HttpResponse:
    entity = repository.merge(repository.get(id), archived=False)
    note = " An account stays disabled until you enable it." if isinstance(entity, User) else ""
    messages.success(request, f"{quoted(entity)} is no longer archived.{note}")
    return redirect(url_for(entity))
