"""Uploading a product list."""

import time
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods

from imports.forms import UploadForm
from imports.uploads import Upload
from tablestock import current_table
from tablestock.web import staff_only

# The share of a request's deadline after which no more steps are started.
WORKING_SHARE = 0.4
CHANGES_SHOWN = 100
GONE = "That upload is no longer kept. Choose the file again."


@staff_only
@require_http_methods(["GET", "HEAD", "POST"])
def import_products(request: HttpRequest) -> HttpResponse:
    table = current_table()
    stop_at = time.monotonic() + WORKING_SHARE * table.settings.deadline
    # Reading a large file cannot be split, and its time is not time spent waiting for the table.
    with table.deadline(None):
        id = "".join(request.GET.get(name, "") for name in ("upload", "confirm", "continue"))
        upload = Upload.find(id)
        if id and not upload and not request.FILES:
            messages.warning(request, GONE)
            return redirect("product-import")
        if request.method == "POST" and upload and "confirm" in request.GET:
            if upload.may_be_confirmed:
                upload.confirm(by=request.user.get_username())
            elif not upload.by:
                return _page(request, upload, status=409)
        elif request.method == "POST" and "continue" not in request.GET:
            form = _form(request, upload, data=request.POST, files=request.FILES)
            if not form.is_valid():
                return _page(request, upload, status=400, form=form)
            upload = form.save()
        return _show(request, upload.advance(stop_at)) if upload else _page(request, None)


def _show(request: HttpRequest, upload: Upload) -> HttpResponse:
    if upload.stage in ("refused", "ready"):
        return _page(request, upload, status=400 if upload.refusals else 200)
    if upload.stage != "done":
        response = _page(request, upload, "imports/progress.html")
        # Only what was confirmed goes on, so a GET that is sent by a trick does no harm.
        response["Refresh"] = f"0; url={request.path}?upload={upload.id}"
        return response
    messages.success(request, f"Imported: {upload.totals.summary(upload.skipped)}.")
    if upload.failed:
        return _page(request, upload, "imports/progress.html")
    return redirect("product-list")


def _form(request: HttpRequest, upload: Upload | None, **sent: Any) -> UploadForm:
    return UploadForm(upload, request.META.get("tablestock.largest_upload"), **sent)


def _page(
    request: HttpRequest,
    upload: Upload | None,
    template: str = "imports/upload.html",
    status: int = 200,
    **more: Any,
) -> HttpResponse:
    context = {
        "title": "Import products",
        "crumbs": [("Products", reverse("product-list"))],
        "upload": upload,
        "form": _form(request, upload),
    }
    if upload and upload.stage == "ready":
        page = Paginator(range(upload.changes), CHANGES_SHOWN).get_page(request.GET.get("page"))
        more |= {"page": page, "lines": upload.lines(page.start_index() - 1, page.end_index())}
    return render(request, template, context | more, status=status)
