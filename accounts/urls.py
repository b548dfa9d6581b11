from django.contrib.auth.views import PasswordResetCompleteView, PasswordResetDoneView
from django.urls import include, path

from accounts.views import own, passwords, resuming, signing_in, staff, users

_accounts = [
    path("", own.account, name="account"),
    path("tokens/", own.tokens, name="tokens"),
    path("login/", signing_in.SignInView.as_view(), name="login"),
    path("logout/", signing_in.SignOutView.as_view(), name="logout"),
    path("signup/", signing_in.SignUpView.as_view(), name="signup"),
    path("resume/<slug:name>/", resuming.resume, name="resume"),
    path("password_change/", passwords.change, name="password_change"),
    path("password_reset/", passwords.reset, name="password_reset"),
    path("password_reset/done/", PasswordResetDoneView.as_view(), name="password_reset_done"),
    path(
        "reset/<uidb64>/<token>/",
        passwords.ResetConfirmView.as_view(),
        name="password_reset_confirm",
    ),
    path("reset/done/", PasswordResetCompleteView.as_view(), name="password_reset_complete"),
]

urlpatterns = [
    path("accounts/", include(_accounts)),
    path("users/", users.UserPages().urls),
    path("users/<entity_id:id>/access/", staff.access, name="user-access"),
    path("users/<entity_id:id>/access/reset/", staff.reset_link, name="user-reset-link"),
    path("users/<entity_id:id>/erase/", staff.erase, name="user-erase"),
    path("users/<entity_id:id>/restore/", staff.restore, name="user-restore"),
]
