"""The pages of accounts, a module for each visitor's errand."""

from accounts.views.signing_in import SignInView, SignUpView

__all__ = ["SignInView", "SignUpView"]
