"""The forms of signing in and up, of a customer's own details, and of staff rights."""

from typing import Any

from django import forms
from django.contrib.auth.forms import AuthenticationForm, SetPasswordMixin, UsernameField
from django.contrib.auth.validators import UnicodeUsernameValidator

from accounts.models import SignedIn
from accounts.passwords import knows_password
from catalog.models import User
from tablestock import Invalid
from tablestock.auth import Account, TooManyAttempts, account_id
from tablestock.web import TextField, entity_form

MAX_USERNAME = Account.username.max_length
USERNAME_TAKEN = "That username is taken. Choose another."


class EmailField(forms.EmailField):
    def __init__(self, **options: Any) -> None:
        widget = forms.EmailInput(attrs={"autocomplete": "email"})
        super().__init__(label="E-mail address", widget=widget, **options)

    def validate(self, value: str) -> None:
        super().validate(value)
        # Django also takes a few forms of address that an account cannot hold.
        try:
            Account.email.check(value)
        except Invalid:
            raise forms.ValidationError("Enter an address such as name@example.com.") from None


class SignInForm(AuthenticationForm):
    error_messages = {
        **AuthenticationForm.error_messages,
        "invalid_login": "The username or password is wrong, or the account is disabled.",
    }


class NewAccountForm(SetPasswordMixin, forms.Form):  # type: ignore[type-arg]
    username = UsernameField(
        max_length=MAX_USERNAME,
        validators=[UnicodeUsernameValidator()],
        help_text=f"Up to {MAX_USERNAME} letters, digits and @ . + - _",
    )
    password1, password2 = SetPasswordMixin.create_password_fields()

    def clean_username(self) -> str:
        username: str = self.cleaned_data["username"]
        # Folding can lengthen a name: ß becomes ss.
        if len(account_id(username)) > MAX_USERNAME:
            raise forms.ValidationError("That username is too long.")
        return username

    def clean(self) -> None:
        self.validate_passwords()
        self.validate_password_for_user(SignedIn(username=self.cleaned_data.get("username", "")))


class SignUpForm(NewAccountForm):
    email = EmailField(
        required=False,
        help_text="Optional. For news of your orders, and in case you forget your password.",
    )

    field_order = ["username", "email"]


class ResetForm(forms.Form):
    email = EmailField()
    username = UsernameField(
        required=False,
        max_length=MAX_USERNAME,
        help_text="Optional. Give it if several accounts have that address.",
    )


class OwnDetailsForm(forms.Form):
    """It carries the values that it was opened with, so an old tab undoes nothing."""

    name = TextField(max_length=User.name.max_length, show_hidden_initial=True)
    listed = forms.BooleanField(
        label="Show me on the public list of users",
        required=False,
        show_hidden_initial=True,
        help_text="Anyone can then see your name, games and projects, but never your orders.",
    )
    email = EmailField(required=False, show_hidden_initial=True)
    password = forms.CharField(
        label="Your password",
        required=False,
        strip=False,
        widget=forms.PasswordInput(attrs={"autocomplete": "current-password"}),
        help_text="Needed only to change your e-mail address.",
    )

    def __init__(self, user: User, visitor: SignedIn, data: Any = None) -> None:
        initial = {"name": user.name, "listed": not user.private, "email": visitor.email}
        super().__init__(data, initial=initial)
        self._visitor = visitor

    def clean(self) -> None:
        # The address can reset the password, so a borrowed browser must not be able to set it.
        password = self.cleaned_data.get("password")
        if "email" in self.changes and not (password and knows_password(self._visitor, password)):
            self.add_error("password", "To change your e-mail address, give your present password.")

    @property
    def changes(self) -> dict[str, Any]:
        return {
            name: value
            for name, value in self.cleaned_data.items()
            if name in self.changed_data and value != self.initial.get(name, value)
        }


class TokenForm(forms.Form):
    prefix = "token"

    label = TextField(label="What it is for", max_length=60, required=False)
    password = forms.CharField(
        label="Your password",
        strip=False,
        widget=forms.PasswordInput(attrs={"autocomplete": "current-password"}),
    )

    def __init__(self, visitor: SignedIn, data: Any = None) -> None:
        super().__init__(data)
        self._visitor = visitor

    def clean_password(self) -> None:
        # A token outlasts signing out, so a borrowed browser must not be able to make one.
        if not knows_password(self._visitor, self.cleaned_data["password"]):
            raise forms.ValidationError("That is not your password.")


class NewUserForm(entity_form(User, ["name", "description"])):  # type: ignore[misc]
    id = TextField(
        label="ID",
        max_length=200,
        required=False,
        help_text="Best left empty, for a random one. It stays on their orders even after erasure.",
    )


class AccessForm(forms.Form):
    stamp = forms.CharField(widget=forms.HiddenInput)
    staff = forms.BooleanField(
        required=False, help_text="Can edit everything, handle orders and grant these rights."
    )
    packer = forms.BooleanField(
        required=False,
        help_text="Packs and ships orders, and sees no settings, reports or accounts.",
    )
    disabled = forms.BooleanField(
        required=False, help_text="Cannot sign in, and is signed out at once."
    )


def raise_if_throttled(form: forms.BaseForm) -> None:
    """A form takes `TooManyAttempts` for one of its errors, but the answer to it is a 429."""
    for errors in form.errors.as_data().values():
        for error in errors:
            if isinstance(error, TooManyAttempts):
                raise error
