"""Bringing back a product that was archived."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from catalog.models import products
from catalog.operations import edit_product
from tablestock.web import in_quotes, post_only, staff_only, url_for


@staff_only
@post_only
def restore(request: HttpRequest, id: str) -> HttpResponse:
    product = edit_product(products.get(id), archived=False)
    messages.success(request, f"{in_quotes(product)} is no longer archived.")
    return redirect(url_for(product))
