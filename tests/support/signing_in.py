"""The steps that the tests of accounts share."""

from copy import deepcopy

from accounts.models import PACKERS, PACKERS_MAY
from accounts.operations import open_account
from tablestock.auth import accounts, set_group
from tests.support.visitors import Visitor

PASSWORD, NEW_PASSWORD = "correct horse", "battery staple"
CHOOSING = {"new_password1": NEW_PASSWORD, "new_password2": NEW_PASSWORD}


def sign_up(username, password=PASSWORD, visitor=None, **more):
    page = (visitor or Visitor()).open("/accounts/signup/")
    return page.press("Sign up", username=username, password1=password, password2=password, **more)


def sign_in(username, password=PASSWORD, visitor=None):
    page = (visitor or Visitor()).open("/accounts/login/")
    return page.press("Sign in", username=username, password=password)


def is_signed_in(visitor):
    return visitor.open("/accounts/").url == "/accounts/"


def twin_of(visitor):
    """The same browser, before the reply to its next request has changed its cookies."""
    twin = Visitor()
    twin.client.cookies = deepcopy(visitor.client.cookies)
    return twin


def new_packer():
    account = open_account("packer", None)
    return Visitor(accounts.update(account, groups=[set_group(PACKERS, PACKERS_MAY).id]))
