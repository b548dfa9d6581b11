"""Projects of their own, each in a process of its own."""

import sys

import pytest

from tablestock.auth import accounts
from tests.support.commands import ROOT, Manage

pytestmark = pytest.mark.slow

SIGNING_IN = """
from django.test import Client
client, root = Client(), {"username": "root", "password": "a new password"}
print(client.post("/accounts/login/?next=/staff/", root, follow=True).text)
"""
WITHOUT_THE_APP = """
import django
from django.conf import settings
from django.core.management import call_command, get_commands, load_command_class

settings.configure(INSTALLED_APPS=["tablestock"])
django.setup()
import tablestock.testing, tablestock.web.middleware, tablestock.web.sessions
from tablestock import Entity, independent

for name, app in get_commands().items():
    if app == "tablestock":
        load_command_class(app, name)

class Account(Entity):
    key = independent("ACCOUNT")

call_command("check")
"""


def test_one_app_and_one_setting_give_the_commands_and_the_views(manage):
    env = {"DJANGO_SETTINGS_MODULE": "tests.auth.site", "DJANGO_SUPERUSER_PASSWORD": "first"}
    django = Manage(manage.env | env, (sys.executable, "-m", "django"), ROOT)
    assert django("createsuperuser", "--noinput", "--username=Root", "--email=").returncode == 0
    assert django("changepassword", "root", input="a new password\n" * 2).returncode == 0
    assert "Hello, Root" in django("shell", "-c", SIGNING_IN).stdout
    assert (accounts.get("root").staff, accounts.get("root").user_id) == (True, "")
    django("createsuperuser", "--noinput", "--username=kim", "--email=kim@example.com")
    assert accounts.get("kim").email == "kim@example.com"


def test_a_project_without_the_app_keeps_the_prefix_account_for_itself():
    python = Manage({"DJANGO_SETTINGS_MODULE": None}, (sys.executable, "-c"), ROOT)
    assert "no issues" in python(WITHOUT_THE_APP).stdout
