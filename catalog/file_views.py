"""Uploading a product list, and downloading the catalogue."""

import time
from itertools import islice
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_safe
from ulid import ULID

from catalog.exporting import HEADER, product_rows
from catalog.importing.forms import UploadForm
from catalog.importing.loading import BATCH, Loader
from catalog.importing.reading import ProductList
from tablestock.sheets.problems import BadFile
from tablestock.sheets.spool import batches
from tablestock.table.connection import current_table
from tablestock.web.access import staff_only
from tablestock.web.downloads import csv_download

# In the session: which preview may be confirmed, and how far its import has come.
PENDING = "product_import"
# The share of a request's deadline after which no more batches are started.
WORKING_SHARE = 0.5


@staff_only
@require_safe
def export_products(request: HttpRequest) -> HttpResponseBase:
    return csv_download("products", HEADER, product_rows())


@staff_only
@require_http_methods(["GET", "HEAD", "POST"])
def import_products(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return _page(request, UploadForm())
    stop_at = time.monotonic() + WORKING_SHARE * current_table().settings.deadline
    form = UploadForm(request.POST, request.FILES)
    if form.is_valid():
        try:
            with form.read() as found:
                return _step(request, form, found, stop_at)
        except BadFile as error:
            form.add_error(None, str(error))
    return _page(request, form, status=400)


def _step(
    request: HttpRequest, form: UploadForm, found: ProductList, stop_at: float
) -> HttpResponse:
    blocked = bool(found.problems.count) and not form.cleaned_data["skip_invalid"]
    loader = Loader(by=request.user.get_username(), set_stock=form.cleaned_data["set_stock"])
    pending, confirming = request.session.get(PENDING), request.GET.get("confirm")
    if (
        pending
        and (pending["token"], pending["digest"]) == (confirming, form.digest)
        and not blocked
    ):
        loader.created, loader.updated, loader.unchanged = pending["tally"]
        loader.movement_id = pending["token"]
        return _import(request, form, found, loader, stop_at)
    loader.dry_run = True
    loader.load(found.entries)
    token = str(ULID())
    request.session[PENDING] = {"token": token, "digest": form.digest, "tally": [0, 0, 0]}
    context = {"found": found, "loader": loader, "blocked": blocked, "stale": confirming}
    return _page(request, form, status=409 if confirming else 200, token=token, **context)


def _import(
    request: HttpRequest, form: UploadForm, found: ProductList, loader: Loader, stop_at: float
) -> HttpResponse:
    for batch in batches(islice(found.entries, loader.done, None), BATCH):
        loader.load(batch)
        if time.monotonic() > stop_at:
            break
    # Kept when it is finished too, so that a repeated confirmation shows the first result.
    request.session[PENDING] |= {"tally": [loader.created, loader.updated, loader.unchanged]}
    if loader.done < len(found.entries):
        token = request.GET["confirm"]
        return _page(request, form, found=found, loader=loader, token=token, unfinished=True)
    messages.success(
        request,
        f"Imported: {loader.created:,} created, {loader.updated:,} updated, "
        f"{loader.unchanged:,} unchanged, {found.skipped:,} skipped.",
    )
    return redirect("product-list")


def _page(request: HttpRequest, form: UploadForm, status: int = 200, **more: Any) -> HttpResponse:
    context = {"title": "Import products", "crumbs": [("Products", reverse("product-list"))]}
    return render(request, "product/import.html", context | more | {"form": form}, status=status)
