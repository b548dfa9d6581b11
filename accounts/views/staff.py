"""What staff do with a user: their account and its rights, restoring them, and erasing them."""

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from accounts import operations
from accounts.forms import USERNAME_TAKEN, AccessForm, NewAccountForm
from accounts.models import PACKERS, signed_in
from accounts.passwords import reset_path
from accounts.queries import account_of, findable_user
from catalog.models import User
from tablestock import AlreadyExists, Conflict, Invalid
from tablestock.web import crumbs_to, in_quotes, post_only, staff_only, url_for

_CHANGED = "The account changed after you opened this page. This is how it is now."
_OPENED = "They were given an account meanwhile, so the password that you typed is not theirs."


@staff_only
def access(request: HttpRequest, id: str) -> HttpResponse:
    user = findable_user(id)
    if request.method != "POST":
        return _page(request, user)
    try:
        return _set_rights(request, user) if "stamp" in request.POST else _open(request, user)
    except Invalid as error:
        return _page(request, user, problem=str(error))


def _open(request: HttpRequest, user: User) -> HttpResponse:
    form = NewAccountForm(request.POST)
    if not form.is_valid():
        return _page(request, user, form=form)
    username, password = form.cleaned_data["username"], form.cleaned_data["password1"]
    try:
        operations.give_account(user, username, password)
    except AlreadyExists:
        form.add_error("username", USERNAME_TAKEN)
        return _page(request, user, form=form)
    except Conflict:
        return _page(request, user, problem=_OPENED if account_of(user) else _CHANGED)
    messages.success(request, f"Opened the account {in_quotes(username)}.")
    return redirect("user-access", user.id)


def _set_rights(request: HttpRequest, user: User) -> HttpResponse:
    form, account = AccessForm(request.POST), account_of(user)
    if not (account and form.is_valid()):
        return _page(request, user, problem=_CHANGED)
    rights = form.cleaned_data
    try:
        operations.set_rights(
            user, account, seen=rights.pop("stamp"), by=signed_in(request).account, **rights
        )
    except Conflict:
        return _page(request, user, problem=_CHANGED)
    messages.success(request, f"Saved the access of {in_quotes(account.username)}.")
    return redirect("user-access", user.id)


@staff_only
@post_only
def reset_link(request: HttpRequest, id: str) -> HttpResponse:
    user = findable_user(id)
    if (account := account_of(user)) is None:
        return redirect("user-access", id)
    site = settings.TABLESTOCK_SITE_URL.rstrip("/")
    return _page(request, user, link=request.build_absolute_uri(site + reset_path(account)))


def _page(
    request: HttpRequest,
    user: User,
    *,
    form: forms.Form | None = None,
    problem: str = "",
    link: str = "",
) -> HttpResponse:
    if account := account_of(user):
        problem = _OPENED if form else problem
        rights = {name: getattr(account, name) for name in ("stamp", "staff", "disabled")}
        form = AccessForm(initial=rights | {"packer": PACKERS in account.groups})
    context = {
        "title": "Access",
        "crumbs": crumbs_to(user),
        "entity": user,
        "username": account and account.username,
        "form": form or NewAccountForm(),
        "action": url_for(user, "access"),
        "problem": problem,
        "link": link,
    }
    status = 409 if problem else 400 if form and form.errors else 200
    return render(request, "accounts/access.html", context, status=status)


@staff_only
@post_only
def restore(request: HttpRequest, id: str) -> HttpResponse:
    user = operations.restore_user(id)
    note = "An account stays disabled until you enable it."
    messages.success(request, f"{in_quotes(user)} is no longer archived. {note}")
    return redirect(url_for(user))


@staff_only
def erase(request: HttpRequest, id: str) -> HttpResponse:
    user = findable_user(id)
    if request.method != "POST":
        context = {"title": "Erase personal details", "crumbs": crumbs_to(user), "entity": user}
        return render(request, "user/erase.html", context)
    operations.erase_user(id, by=signed_in(request).account)
    messages.success(request, "Their personal details are erased. Their orders still count.")
    return redirect("user-list")
