"""Django's view of an account: a user model that is never stored in or read from SQL."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from typing import Any, ClassVar, NoReturn, Self

from asgiref.sync import sync_to_async
from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.core.exceptions import ValidationError
from django.db import models
from django.utils.functional import cached_property

from tablestock import Invalid, NotFound
from tablestock.auth.apps import MODEL_BACKEND
from tablestock.auth.entities import MAX_USERNAME, Account, account_id, accounts, groups
from tablestock.auth.throttles import Throttle, TooManyAttempts
from tablestock.auth.tokens import account_for

RESETS_FOR_EMAIL = 3
_NO_QUERIES = (
    "Accounts are not in SQL. Use get(username=…), get(id=…) or tablestock.auth.accounts. "
    "For a sign-up form, extend BaseUserCreationForm."
)


class AccountManager(BaseUserManager["AbstractUser"]):
    """Answers from the table the few questions that Django's views and commands ask."""

    def get(self, *conditions: Any, **lookup: Any) -> "AbstractUser":
        if conditions or list(lookup) not in (["pk"], ["username"], ["id"]):
            raise TypeError(_NO_QUERIES)
        (value,) = map(str, lookup.values())
        username = value.rpartition(":")[0] if "id" in lookup else value
        with suppress(NotFound, Invalid):
            user = self.model.of(accounts.get(account_id(username)))
            if "id" not in lookup or user.id == value:
                return user
        raise self.model.DoesNotExist

    def for_token(self, token: str) -> "AbstractUser | None":
        """Whose API token this is, unless it is wrong or revoked or the account is disabled."""
        account = account_for(token)
        return self.model.of(account) if account else None

    async def aget(self, *conditions: Any, **lookup: Any) -> "AbstractUser":
        return await sync_to_async(self.get)(*conditions, **lookup)

    def filter(self, **lookup: Any) -> list["AbstractUser"]:  # type: ignore[override]
        """Only the question of `PasswordResetForm`: who is sent a link."""
        if lookup.keys() != {"email__iexact", "is_active"}:
            raise TypeError(_NO_QUERIES)
        email = lookup["email__iexact"].lower()
        try:
            Throttle({("reset", email): RESETS_FOR_EMAIL}).count()
        except TooManyAttempts:
            # The links that were already sent still work.
            return []
        found = accounts.through(Account.by_email, email)
        return [self.model.of(account) for account in found if not account.disabled]

    def all(self) -> NoReturn:
        raise TypeError(_NO_QUERIES)

    def using(self, alias: str | None) -> Self:  # type: ignore[override]
        return self

    def create_user(
        self, username: str, email: str = "", password: str | None = None, *, is_staff: bool = False
    ) -> "AbstractUser":
        user = self.model(username=self.model.normalize_username(username), email=email or "")
        user.is_staff = is_staff
        user.set_password(password)
        user.save()
        return user

    def create_superuser(
        self, username: str, email: str = "", password: str | None = None
    ) -> "AbstractUser":
        return self.create_user(username, email, password, is_staff=True)


def _can_be_stored(email: str) -> None:
    """Django also takes addresses such as me@localhost."""
    try:
        Account.email.check(email)
    except Invalid:
        raise ValidationError("Enter a valid email address.", "invalid") from None


class AbstractUser(AbstractBaseUser):
    username = models.CharField(
        primary_key=True, max_length=MAX_USERNAME, validators=[UnicodeUsernameValidator()]
    )
    email = models.EmailField(blank=True, validators=[_can_be_stored])
    is_staff = False
    # Or Django would write to the account at every sign-in.
    last_login = None
    # `login` asks for this once there are two backends.
    backend = MODEL_BACKEND

    objects: ClassVar[AccountManager] = AccountManager()
    USERNAME_FIELD = "username"

    account: Account
    _password: str | None

    class Meta:
        abstract = True
        managed = False
        verbose_name = "account"

    def __str__(self) -> str:
        return self.get_username()

    @property
    def id(self) -> str | None:
        """Unlike `pk`, the username, it never passes to a later account."""
        return None if self._state.adding else f"{self.account.id}:{self.account.life}"

    @cached_property
    def groups(self) -> set[str]:
        """The names of their groups. `save` stores a change."""
        return set()

    def save(self, *args: Any, **kwargs: Any) -> None:
        """Store what was changed, unless someone else has changed that same thing."""
        values: dict[str, Any] = {
            "password": self.password,
            "email": self.email,
            "staff": self.is_staff,
            "disabled": not self.is_active,
            "groups": tuple(sorted(self.groups)),
        }
        if self._state.adding:
            new = Account(id=account_id(self.username), username=self.username, **values)
            self._show(self.create_account(new))
            return
        if self.username != self.account.username:
            raise Invalid("A username cannot be changed.")
        changes = {name: new for name, new in values.items() if new != getattr(self.account, name)}
        if changes.get("disabled"):
            changes["times_disabled"] = self.account.times_disabled + 1
        # Django saves just the password, with no new text, when it only strengthens the hash.
        rehashed = kwargs.get("update_fields") == ["password"] and self._password is None
        if "password" in changes and not rehashed:
            # Whoever knew the old one may have made a token.
            changes["tokens"] = ()
        if changes:
            self._show(accounts.merge(self.account, **changes))

    def validate_unique(self, exclude: Collection[str] | None = None) -> None:
        """For a sign-up form. It is `save` that settles a race for one username."""
        asked = self._state.adding and "username" not in (exclude or ())
        if asked and accounts.get_or_none(account_id(self.username)):
            raise ValidationError({"username": "That username is taken. Choose another."})

    def create_account(self, account: Account) -> Account:
        """Override this to store rows of your own in the same transaction."""
        return accounts.create(account)

    def delete(self, *args: Any, **kwargs: Any) -> tuple[int, dict[str, int]]:
        accounts.delete(self.account)
        return 1, {self._meta.label: 1}

    @classmethod
    def of(cls, account: Account) -> Self:
        user = cls(username=account.username)
        user._show(account)
        return user

    def refresh_from_db(self, *args: Any, **kwargs: Any) -> None:
        self._show(accounts.get(self.account.id))

    def _show(self, account: Account) -> None:
        self.account, self.password, self.email = account, account.password, account.email
        self.is_staff, self.is_active = account.staff, not account.disabled
        self.groups = set(account.groups)
        self.__dict__.pop("_permissions", None)
        self._state.adding = False

    def get_session_auth_hash(self) -> str:
        return f"{super().get_session_auth_hash()}:{self.account.times_disabled}"

    def get_session_auth_fallback_hash(self) -> Iterator[str]:
        for proof in super().get_session_auth_fallback_hash():
            yield f"{proof}:{self.account.times_disabled}"

    @cached_property
    def _permissions(self) -> set[str]:
        return {name for it in groups.get_many(self.groups).values() for name in it.permissions}

    def get_all_permissions(self, obj: object = None) -> set[str]:
        """Those of their groups. Staff have every permission without it being listed."""
        return set(self._permissions) if self.is_active else set()

    get_group_permissions = get_all_permissions

    def has_perm(self, perm: str, obj: object = None) -> bool:
        return self.is_active and (self.is_staff or perm in self._permissions)

    def has_perms(self, perm_list: Iterable[str], obj: object = None) -> bool:
        return self.is_active and all(self.has_perm(perm, obj) for perm in perm_list)

    def has_module_perms(self, app_label: str) -> bool:
        held = (perm.startswith(f"{app_label}.") for perm in self.get_all_permissions())
        return self.is_active and (self.is_staff or any(held))

    async def ahas_perm(self, perm: str, obj: object = None) -> bool:
        return await sync_to_async(self.has_perm)(perm, obj)

    async def ahas_perms(self, perm_list: Iterable[str], obj: object = None) -> bool:
        return await sync_to_async(self.has_perms)(perm_list, obj)

    @property
    def is_superuser(self) -> bool:
        return self.is_staff


class User(AbstractUser):
    # `createsuperuser` asks for it, since a password cannot be reset without one.
    REQUIRED_FIELDS = ["email"]

    class Meta(AbstractUser.Meta):
        swappable = "AUTH_USER_MODEL"
