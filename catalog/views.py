"""Bringing back a product that was archived, and downloading the catalogue."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.views.decorators.http import require_safe

from catalog.exporting import HEADER, product_rows
from catalog.models import products
from catalog.operations import edit_product
from tablestock.web import csv_download, in_quotes, post_only, staff_only, url_for


@staff_only
@post_only
def restore(request: HttpRequest, id: str) -> HttpResponse:
    product = edit_product(products.get(id), archived=False)
    messages.success(request, f"{in_quotes(product)} is no longer archived.")
    return redirect(url_for(product))


@staff_only
@require_safe
def export_products(request: HttpRequest) -> HttpResponseBase:
    return csv_download("products", HEADER, product_rows())
