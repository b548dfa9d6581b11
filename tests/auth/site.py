"""A whole project with no SQL, whose sign-in is Django's own. Its URLs are in `urls`."""

import os

SECRET_KEY = "for tests only"
DATABASES = {}
INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.staticfiles",
    "tablestock",
    "tablestock.auth",
]
AUTH_USER_MODEL = "tablestock_auth.User"
SESSION_ENGINE = "tablestock.web.sessions"
TABLESTOCK = {"DATA_DIR": os.environ["TABLESTOCK_DATA_DIR"]}
MIDDLEWARE = [
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
]
TEMPLATES = [{"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True}]
ROOT_URLCONF = "tests.auth.urls"
STATIC_URL = "/static/"
ALLOWED_HOSTS = ["testserver"]
