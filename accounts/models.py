"""The shop's user model: an account that belongs to one of the catalogue's users."""

from django.http import HttpRequest

from accounts import upgrading  # noqa: F401
from accounts.entities import Account
from accounts.operations import sign_up
from tablestock.auth import AbstractUser


class SignedIn(AbstractUser):
    def create_account(self, account: Account) -> Account:
        return sign_up(account)

    @property
    def user_id(self) -> str:
        return self.account.user_id


def signed_in(request: HttpRequest) -> SignedIn:
    """For views that only someone signed in can reach."""
    assert isinstance(request.user, SignedIn)
    return request.user
