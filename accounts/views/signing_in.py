"""Signing in, up and out."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth import views as auth
from django.contrib.auth.forms import AuthenticationForm
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.utils.crypto import get_random_string, salted_hmac
from django.utils.decorators import method_decorator
from django.views.decorators.debug import sensitive_post_parameters
from django.views.generic import FormView

from accounts import held_forms, operations
from accounts.forms import USERNAME_TAKEN, SignInForm, SignUpForm, raise_if_throttled
from accounts.models import SignedIn
from tablestock import AlreadyExists
from tablestock.auth import Throttle, remember_browser
from tablestock.web import in_quotes

SIGN_UPS_AT_ADDRESS = 50


class SignInView(auth.LoginView):
    template_name = "accounts/login.html"
    form_class = SignInForm
    extra_context = {"title": "Sign in"}

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        response = super().form_valid(form)
        remember_browser(response, form.get_user().get_username())
        return response

    def form_invalid(self, form: AuthenticationForm) -> HttpResponse:
        raise_if_throttled(form)
        return super().form_invalid(form)


@method_decorator(sensitive_post_parameters(), name="dispatch")
class SignUpView(auth.RedirectURLMixin, FormView):  # type: ignore[type-arg]
    template_name = "accounts/signup.html"
    form_class = SignUpForm
    next_page = "home"
    extra_context = {"title": "Create an account"}

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        if settings.TABLESTOCK_REQUIRE_LOGIN:
            raise PermissionDenied("Sign-up is closed. Ask the shop’s staff for an account.")
        return super().dispatch(request, *args, **kwargs)

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        Throttle.for_address(request, "sign-up", SIGN_UPS_AT_ADDRESS).count()
        return super().post(request, *args, **kwargs)

    def form_valid(self, form: SignUpForm) -> HttpResponse:
        data = form.cleaned_data
        # The same until this browser signs in, so that it can send its sign-up again.
        browser = self.request.META.get("CSRF_COOKIE") or get_random_string(32)
        life = salted_hmac("sign-up", browser, algorithm="sha256")
        try:
            account = operations.open_account(
                data["username"], data["password1"], email=data["email"], life=life.hexdigest()[:16]
            )
        except AlreadyExists:
            form.add_error("username", USERNAME_TAKEN)
            return self.render_to_response(self.get_context_data(form=form), status=409)
        login(self.request, SignedIn.of(account))
        messages.success(self.request, f"Welcome, {in_quotes(account.username)}.")
        response = super().form_valid(form)
        remember_browser(response, account.username)
        return response


class SignOutView(auth.LogoutView):
    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        response = super().post(request, *args, **kwargs)
        # For the few pages that are kept for the Back button.
        response["Clear-Site-Data"] = '"cache"'
        held_forms.let_go(request, response)
        return response
