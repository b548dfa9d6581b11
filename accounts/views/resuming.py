"""Leading a form that came too late through signing in, and back to what was typed."""

from django.contrib.auth.decorators import login_required
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_safe

from accounts import held_forms
from accounts.views.signing_in import SignUpView
from tablestock.auth import account_id
from tablestock.web import error_page


def keep_for_later(request: HttpRequest, response: HttpResponse) -> None:
    """If the response sends a form's sender to sign in, have that lead back to the form."""
    if response.get("Location") != redirect_to_login(request.get_full_path())["Location"]:
        return
    if not _came_from_elsewhere(request) and (name := held_forms.hold(request, response)):
        response["Location"] = redirect_to_login(reverse("resume", args=[name]))["Location"]


@require_safe
@login_required
def resume(request: HttpRequest, name: str) -> HttpResponse:
    if form := held_forms.held(request, name):
        return _offer(request, form, 200)
    message = "That form was another person’s, or is no longer kept. Open its page anew."
    return error_page(request, 410, "Nothing to send", message)


def after_stale_token(request: HttpRequest) -> HttpResponse | None:
    """For a form of ours whose token was replaced by a sign-in, or went with the cookies.

    Nothing is done until its sender presses a button on a page with the present token.
    """
    if _came_from_elsewhere(request) or not request.POST.get("csrfmiddlewaretoken"):
        return None
    if _has_signed_in_already(request):
        view = SignUpView()
        view.setup(request)
        return redirect(view.get_success_url())
    form, stranger = held_forms.SentForm.of(request), not request.user.is_authenticated
    # A form that was made for an account waits for that account to sign in.
    if stranger and form.sender and "Origin" in request.headers:
        leaving = request.path == reverse("logout")
        return redirect("home") if leaving else redirect_to_login(request.get_full_path())
    return _offer(request, form, 403) if form.may_be_shown(request) else None


def _has_signed_in_already(request: HttpRequest) -> bool:
    """As when the first of a double click was answered before the second was sent."""
    name = account_id(request.POST.get("username", "").strip())
    same = request.user.is_authenticated and account_id(request.user.get_username()) == name
    return same and request.path in (reverse("login"), reverse("signup"))


def _came_from_elsewhere(request: HttpRequest) -> bool:
    """A browser sends `Origin` with every form from another site, and no page can forge it."""
    own = f"{request.scheme}://{request.get_host()}"
    return (
        request.headers.get("Origin", own) != own
        or request.headers.get("Sec-Fetch-Site", "same-origin") != "same-origin"
        or not f"{request.headers.get('Referer', own)}/".startswith(f"{own}/")
    )


def _offer(request: HttpRequest, form: held_forms.SentForm, status: int) -> HttpResponse:
    context = {"title": "Your form is not sent yet", "sent": form, "cookies": bool(request.COOKIES)}
    response = render(request, "accounts/resume.html", context, status=status)
    response["Cache-Control"] = "no-store"
    return response
