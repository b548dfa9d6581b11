"""The staff's page of unsent mail. It never shows a body, which can hold a reset link."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from mail.models import FAILED, WAITING, mails
from mail.outbox import drop_mail, mail_is_on, retry_mail
from tablestock import NotFound
from tablestock.web import staff_only


@staff_only
@require_safe
def unsent(request: HttpRequest) -> HttpResponse:
    state = WAITING if request.GET.get("state") == WAITING else FAILED
    page = mails.in_group(state).page(request.GET.get("cursor"))
    context = {"title": "Unsent mail", "state": state, "page": page, "mail_is_on": mail_is_on()}
    return render(request, "mail/unsent.html", context)


@staff_only
def retry(request: HttpRequest, user_id: str, id: str) -> HttpResponse:
    # Signing in comes back here with a GET.
    if request.method == "POST":
        try:
            retry_mail(user_id, id)
            messages.success(request, "The mail is waiting to be sent again.")
        except NotFound:
            messages.info(request, "That mail has been sent or dropped meanwhile.")
    return redirect("mail")


@staff_only
def drop(request: HttpRequest, user_id: str, id: str) -> HttpResponse:
    if request.method == "POST":
        drop_mail(user_id, id)
        messages.success(request, "The mail was dropped.")
    return redirect("mail")
