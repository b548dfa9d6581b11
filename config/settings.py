"""Everything adjustable comes from the environment or `.env`; docs/shop/operations.md lists it."""

import gc
import re
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured
from platformdirs import user_data_path

from api.settings import REST_FRAMEWORK, SPECTACULAR_SETTINGS  # noqa: F401
from config.environment import read_environment, stored_secret_key
from mail.settings import email_settings

# Starting up and answering a request make many objects and little garbage. Looking for it after
# every 700, as Python does, takes a tenth of a checkout. Set here, it holds under any server.
gc.set_threshold(20_000)

BASE_DIR = Path(__file__).resolve().parent.parent
_env = read_environment(Path.cwd(), BASE_DIR)

_backend = _env.str("TABLESTOCK_BACKEND", default="embedded")
_own_folder = user_data_path("tablestock", appauthor=False)
_data_dir = Path(_env.str("TABLESTOCK_DATA_DIR", default="") or _own_folder).expanduser().absolute()
TABLESTOCK = {
    "BACKEND": _backend,
    "TABLE": _env.str("TABLESTOCK_TABLE", default="tablestock"),
    "DATA_DIR": _data_dir,
    "DEADLINE": _env.float("TABLESTOCK_DEADLINE", 10.0),
}
TABLESTOCK_ORDER_POLICY = _env.str("TABLESTOCK_ORDER_POLICY", default="resolve")
TABLESTOCK_CURRENCY = _env.str("TABLESTOCK_CURRENCY", default="USD").upper()
TABLESTOCK_REQUIRE_LOGIN = _env.bool("TABLESTOCK_REQUIRE_LOGIN", False)
_https = _env.bool("TABLESTOCK_HTTPS", False)
# `serve` speaks plain HTTP, so HTTPS means that a proxy stands in front.
TABLESTOCK_PROXIES = _env.int("TABLESTOCK_PROXIES", int(_https))

TABLESTOCK_EMAIL_URL = _env.str("TABLESTOCK_EMAIL_URL", default="")
TABLESTOCK_EMAIL_FROM = _env.str("TABLESTOCK_EMAIL_FROM", default="")
_domain = _env.str("TABLESTOCK_DOMAIN", default="")
TABLESTOCK_SITE_URL = _env.str("TABLESTOCK_SITE_URL", default=_domain and f"https://{_domain}")
# A proxy that gives us its own Host would otherwise make the site's forms look foreign.
CSRF_TRUSTED_ORIGINS = re.findall(r"^https?://[^/]+", TABLESTOCK_SITE_URL.lower())
globals().update(email_settings(TABLESTOCK_EMAIL_URL, TABLESTOCK_EMAIL_FROM, TABLESTOCK_SITE_URL))

TABLESTOCK_STRIPE_KEY = _env.str("TABLESTOCK_STRIPE_KEY", default="")
TABLESTOCK_STRIPE_WEBHOOK_SECRET = _env.str("TABLESTOCK_STRIPE_WEBHOOK_SECRET", default="")
TABLESTOCK_STRIPE_URL = _env.str("TABLESTOCK_STRIPE_URL", default="")

# For `print_infra lambda`: the commands to run each minute, what CloudFront may cache, and the
# stack's parameters.
TABLESTOCK_LAMBDA_SCHEDULE = ["run_tasks"]
TABLESTOCK_LAMBDA_CACHED = ["/pictures/", "/logo/"]
TABLESTOCK_LAMBDA_PARAMETERS = [
    "TABLESTOCK_CURRENCY",
    "TABLESTOCK_ORDER_POLICY",
    "TABLESTOCK_REQUIRE_LOGIN",
    "TABLESTOCK_EMAIL_URL",
    "TABLESTOCK_EMAIL_FROM",
    "TABLESTOCK_SITE_URL",
    "TABLESTOCK_STRIPE_KEY",
    "TABLESTOCK_STRIPE_WEBHOOK_SECRET",
    "DJANGO_SECRET_KEY_FALLBACKS",
]

DEBUG = _env.bool("DJANGO_DEBUG", False)
_hosts = _env.str("DJANGO_ALLOWED_HOSTS", default="localhost,127.0.0.1,[::1]")
ALLOWED_HOSTS = _hosts.replace(",", " ").split()
if _backend == "aws" and "DJANGO_SECRET_KEY" not in _env:
    raise ImproperlyConfigured(
        "DJANGO_SECRET_KEY is required with TABLESTOCK_BACKEND=aws. "
        "Give every server the same 50 or more random characters."
    )
SECRET_KEY = _env.str("DJANGO_SECRET_KEY", default="") or stored_secret_key(_data_dir)
# Apart by spaces, since a key may hold a comma.
SECRET_KEY_FALLBACKS = _env.str("DJANGO_SECRET_KEY_FALLBACKS", default="").split()

DATABASES: dict[str, dict[str, str]] = {}
# Ours come first, so that their commands and templates replace Django's and the backend's.
INSTALLED_APPS = [
    "config",
    "api",
    "race",
    "reports",
    "storefront",
    "imports",
    "payments",
    "orders",
    "accounts",
    "mail",
    "catalog",
    "tablestock.auth",
    "tablestock.tasks",
    "tablestock",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.staticfiles",
]
MIDDLEWARE = [
    "tablestock.web.middleware.TableMiddleware",
    "config.middleware.health_check",
    "config.limits.size_limits",
    "config.middleware.behind_proxy",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "storefront.middleware.with_shop",
    "config.middleware.page_headers",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "tablestock.web.sessions.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "tablestock.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "accounts.middleware.SignInMiddleware",
]
TASKS = {"default": {"BACKEND": "tablestock.tasks.TableBackend"}}
ROOT_URLCONF = "config.urls"
WSGI_APPLICATION = "config.wsgi.application"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [BASE_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            # Its csrf_token also marks whom a form was made for.
            "builtins": ["accounts.held_forms"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "config.navigation.navigation",
            ],
        },
    }
]
TIME_ZONE = "UTC"
USE_I18N = False

STATIC_URL = "/static/"
# Served from where they are, so there is no collectstatic step.
WHITENOISE_USE_FINDERS = True

SESSION_ENGINE = "tablestock.auth.sessions"
# Showing a message then costs no write to the session.
MESSAGE_STORAGE = "django.contrib.messages.storage.cookie.CookieStorage"
AUTH_USER_MODEL = "accounts.SignedIn"
LOGIN_URL = "login"
LOGIN_REDIRECT_URL = LOGOUT_REDIRECT_URL = "home"
PASSWORD_RESET_TIMEOUT = 24 * 3600
PASSWORD_HASHERS = ["accounts.hashers.Argon2Hasher"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]

CSRF_FAILURE_VIEW = "config.errors.csrf_failure"
SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = _https
SECURE_HSTS_SECONDS = 365 * 24 * 3600 if _https else 0
# These ask for HSTS on subdomains and in browsers' preload lists. Other hosts are not ours to bind.
SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https") if TABLESTOCK_PROXIES else None
USE_X_FORWARDED_HOST = bool(TABLESTOCK_PROXIES)

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"line": {"format": "%(asctime)s %(levelname)s %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "line"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "tablestock": {"level": "INFO"},
        # The request line already tells of every 4xx, and the 400 page names its cause.
        "django": {"handlers": [], "level": "ERROR"},
        "django.server": {"handlers": [], "level": "CRITICAL"},
        "django.security": {"level": "CRITICAL"},
    },
}
