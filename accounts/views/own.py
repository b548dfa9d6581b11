"""A customer's page for their own name and e-mail address."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.debug import sensitive_post_parameters

from accounts.forms import OwnDetailsForm
from accounts.models import signed_in
from accounts.operations import edit_own_details
from catalog.models import users


@sensitive_post_parameters()
@login_required
def account(request: HttpRequest) -> HttpResponse:
    visitor = signed_in(request)
    user = users.get(visitor.user_id)
    form = OwnDetailsForm(user, visitor, request.POST if request.method == "POST" else None)
    if form.is_valid():
        edit_own_details(user, visitor.account, **form.changes)
        messages.success(request, "Your details are saved.")
        return redirect("account")
    context = {"title": "Your account", "form": form}
    return render(request, "accounts/account.html", context, status=400 if form.errors else 200)
