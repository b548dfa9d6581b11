"""The page where staff name the shop and choose how it works."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from catalog.shop import FRESH_FOR, change_shop, read_shop
from storefront.forms import SettingsForm
from storefront.middleware import JUST_CHANGED
from storefront.pictures import set_logo
from tablestock import Invalid
from tablestock.web import staff_only


@staff_only
@require_http_methods(["GET", "HEAD", "POST"])
def settings_page(request: HttpRequest) -> HttpResponse:
    sent = (request.POST, request.FILES) if request.method == "POST" else ()
    form = SettingsForm(read_shop(), *sent)
    if form.is_valid() and _save(form):
        messages.success(request, "Saved the settings.")
        response = redirect("settings")
        response.set_cookie(JUST_CHANGED, "1", FRESH_FOR + 1, httponly=True, samesite="Lax")
        return response
    context = {"title": "Settings", "form": form}
    return render(request, "storefront/settings.html", context, status=400 if sent else 200)


def _save(form: SettingsForm) -> bool:
    logo = form.cleaned_data["logo"]
    try:
        if logo or form.cleaned_data.get("remove_logo"):
            set_logo(logo)
    except Invalid as error:
        form.add_error("logo", str(error))
        return False
    if form.edits:
        change_shop(**form.edits)
    return True
