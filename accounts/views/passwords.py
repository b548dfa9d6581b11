"""Changing a password, and resetting one that is forgotten."""

import hashlib
from typing import Any

from django.contrib import messages
from django.contrib.auth import views as auth
from django.contrib.auth.forms import PasswordChangeForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.debug import sensitive_post_parameters

from accounts import passwords
from accounts.forms import ResetForm, raise_if_throttled
from accounts.models import SignedIn, signed_in
from mail.operations import mail_is_on
from tablestock import Conflict
from tablestock.auth import Throttle, remember_browser

RESETS_AT_ADDRESS = 10
_CHANGED_BY = "password_form"


class _ChangeForm(PasswordChangeForm):
    def clean_old_password(self) -> str:
        password: str = self.cleaned_data["old_password"]
        assert isinstance(self.user, SignedIn)
        if not passwords.knows_password(self.user, password):
            self.add_error("old_password", self.error_messages["password_incorrect"])
        return password


@sensitive_post_parameters()
def change(request: HttpRequest) -> HttpResponse:
    """The second of a double click can arrive before, during or after the first one's change."""
    posted = request.method == "POST"
    # Asked before `request.user`, which would end a session that has the old password's proof.
    owner = passwords.owner_of(request.session) if posted else None
    if owner and not passwords.is_current(request.session, owner) and _is_done(request):
        return _changed(request)
    if not request.user.is_authenticated:
        return auth.redirect_to_login(request.get_full_path())
    form = _ChangeForm(signed_in(request), request.POST if posted else None)
    if form.is_valid():
        try:
            passwords.renew(request.session, form.save())  # type: ignore[arg-type]
        except Conflict:
            if not _is_done(request):
                raise
        return _changed(request)
    if posted and request.session.get(_CHANGED_BY) == _page_of(request) and _is_done(request):
        return _changed(request)
    raise_if_throttled(form)
    return render(request, "tablestock/form.html", {"title": "Change your password", "form": form})


def _is_done(request: HttpRequest) -> bool:
    """Whether the new password is stored already. Knowing it is as good as signing in."""
    new, again = (request.POST.get(f"new_password{n}", "") for n in "12")
    owner = passwords.owner_of(request.session)
    if not (owner and new and new == again and passwords.knows_password(owner, new)):
        return False
    passwords.renew(request.session, owner)
    return True


def _page_of(request: HttpRequest) -> str:
    """Each rendering of a form has a token of its own, and both clicks send the same one."""
    return hashlib.sha256(request.POST.get("csrfmiddlewaretoken", "").encode()).hexdigest()


def _changed(request: HttpRequest) -> HttpResponse:
    request.session[_CHANGED_BY] = _page_of(request)
    messages.success(request, "Your password is changed.")
    return redirect("home")


def reset(request: HttpRequest) -> HttpResponse:
    form = ResetForm(request.POST if request.method == "POST" else None)
    if mail_is_on() and form.is_valid():
        Throttle.for_address(request, "reset", RESETS_AT_ADDRESS).count()
        passwords.mail_reset_links(**form.cleaned_data)
        return redirect("password_reset_done")
    context = {"title": "Forgot your password?", "form": form, "mail_is_on": mail_is_on()}
    return render(request, "accounts/reset.html", context)


class ResetConfirmView(auth.PasswordResetConfirmView):
    def form_valid(self, form: Any) -> HttpResponse:
        response = super().form_valid(form)
        # Or the guesses that led them here could keep them out for a while yet.
        remember_browser(response, form.user.get_username())
        return response
