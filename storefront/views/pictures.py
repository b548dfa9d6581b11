"""Serving pictures, and the page where staff upload one."""

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_safe

from catalog.models import products
from catalog.models.picture import logos, pictures
from catalog.models.shop import SHOP_ID
from storefront.forms import PictureForm
from storefront.pictures import MAX_UPLOAD, read_picture, set_picture
from tablestock import Invalid
from tablestock.web import crumbs_to, staff_only, url_for

A_YEAR = 365 * 24 * 3600


@require_safe
def picture(request: HttpRequest, id: str, name: str) -> HttpResponse:
    return _lasting(read_picture(pictures, id, name))


@require_safe
def logo(request: HttpRequest, name: str) -> HttpResponse:
    return _lasting(read_picture(logos, SHOP_ID, name))


def _lasting(webp: bytes) -> HttpResponse:
    who = "private" if settings.TABLESTOCK_REQUIRE_LOGIN else "public"
    headers = {"Cache-Control": f"{who}, max-age={A_YEAR}, immutable"}
    return HttpResponse(webp, "image/webp", headers=headers)


@staff_only
@require_http_methods(["GET", "HEAD", "POST"])
def product_picture(request: HttpRequest, id: str) -> HttpResponse:
    product = products.get(id)
    if "remove" in request.POST:
        set_picture(id, None)
        messages.success(request, "Removed the picture.")
        return redirect(url_for(product))
    form = PictureForm(request.POST, request.FILES) if request.method == "POST" else PictureForm()
    if form.is_valid():
        try:
            set_picture(id, form.cleaned_data["picture"])
        except Invalid as error:
            form.add_error("picture", str(error))
        else:
            messages.success(request, "Saved the picture.")
            return redirect(url_for(product))
    largest = request.META.get("tablestock.largest_upload", MAX_UPLOAD) // 10**6
    form["picture"].help_text = f"A JPEG, PNG, WebP, GIF or AVIF file of up to {largest} MB."
    context = {
        "title": "Picture",
        "crumbs": crumbs_to(product),
        "product": product,
        "form": form,
    }
    return render(request, "product/picture.html", context, status=400 if form.errors else 200)
