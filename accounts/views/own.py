"""A customer's page for their own name, e-mail address and API tokens."""

from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.debug import sensitive_post_parameters

from accounts.forms import OwnDetailsForm, TokenForm, raise_if_throttled
from accounts.models import signed_in
from accounts.operations import edit_own_details
from catalog.models import users
from tablestock.auth import create_token, revoke_token, tokens_of
from tablestock.web import post_only


@sensitive_post_parameters()
@login_required
def account(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return _page(request)
    visitor = signed_in(request)
    user = users.get(visitor.user_id)
    form = OwnDetailsForm(user, visitor, request.POST)
    if not form.is_valid():
        raise_if_throttled(form)
        return _page(request, 400, form=form)
    edit_own_details(user, visitor.account, **form.changes)
    messages.success(request, "Your details are saved.")
    return redirect("account")


@sensitive_post_parameters()
@login_required
@post_only
def tokens(request: HttpRequest) -> HttpResponse:
    visitor = signed_in(request)
    if "revoke" in request.POST:
        revoke_token(visitor.account, request.POST["revoke"])
        messages.success(request, "The token is revoked.")
        return redirect("account")
    form = TokenForm(visitor, request.POST)
    if not form.is_valid():
        raise_if_throttled(form)
        return _page(request, 400, token_form=form)
    token = create_token(visitor.account, form.cleaned_data["label"])
    visitor.refresh_from_db()
    # No redirect, which would have to keep the token somewhere.
    return _page(request, new_token=token)


def _page(request: HttpRequest, status: int = 200, **shown: Any) -> HttpResponse:
    visitor = signed_in(request)
    context = {
        "title": "Your account",
        "action": reverse("account"),
        "form": shown.get("form") or OwnDetailsForm(users.get(visitor.user_id), visitor),
        "token_form": TokenForm(visitor),
        "tokens": tokens_of(visitor.account),
    }
    return render(request, "accounts/account.html", context | shown, status=status)
