"""The shop's user model: an account that belongs to one of the catalogue's users."""

from typing import ClassVar

from django.http import HttpRequest

from accounts import upgrades  # noqa: F401
from accounts.entities import Account
from accounts.operations import sign_up
from tablestock.auth import AbstractUser
from tablestock.auth import AccountManager as BaseManager


class AccountManager(BaseManager):
    def create_superuser(  # type: ignore[override]
        self, username: str, password: str | None = None, *, email: str = ""
    ) -> AbstractUser:
        """Programs written against release 1 give the password second."""
        return super().create_superuser(username, email, password)


class SignedIn(AbstractUser):
    objects: ClassVar[AccountManager] = AccountManager()

    def create_account(self, account: Account) -> Account:
        return sign_up(account)

    @property
    def user_id(self) -> str:
        return self.account.user_id


def signed_in(request: HttpRequest) -> SignedIn:
    """For views that only someone signed in can reach."""
    assert isinstance(request.user, SignedIn)
    return request.user
