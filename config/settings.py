"""Everything adjustable comes from the environment or `.env`; docs/operations.md lists it."""

from pathlib import Path

from django.core.exceptions import ImproperlyConfigured

from config.environment import load_dotenv, stored_secret_key, switch, text
from tablestock.table.settings import default_data_dir

BASE_DIR = Path(__file__).resolve().parent.parent
load_dotenv(Path.cwd(), BASE_DIR)

_backend = text("TABLESTOCK_BACKEND", "embedded", "embedded|aws", "“embedded” or “aws”")
_data_dir = Path(text("TABLESTOCK_DATA_DIR") or default_data_dir()).expanduser().absolute()
TABLESTOCK = {
    "BACKEND": _backend,
    "TABLE": text("TABLESTOCK_TABLE", "tablestock"),
    "DATA_DIR": _data_dir,
    "DEADLINE": float(text("TABLESTOCK_DEADLINE", "10", r"\d+(\.\d+)?", "a number of seconds")),
}
TABLESTOCK_ORDER_POLICY = text(
    "TABLESTOCK_ORDER_POLICY", "resolve", "resolve|strict", "“resolve” or “strict”"
)
TABLESTOCK_CURRENCY = text(
    "TABLESTOCK_CURRENCY", "USD", "[A-Za-z]{3}", "a three-letter code such as EUR"
).upper()
TABLESTOCK_REQUIRE_LOGIN = switch("TABLESTOCK_REQUIRE_LOGIN")
_https = switch("TABLESTOCK_HTTPS")
# `serve` speaks plain HTTP, so HTTPS means that a proxy stands in front.
TABLESTOCK_PROXIES = int(text("TABLESTOCK_PROXIES", str(int(_https)), "[0-9]", "from 0 to 9"))

DEBUG = switch("DJANGO_DEBUG")
ALLOWED_HOSTS = text("DJANGO_ALLOWED_HOSTS", "localhost,127.0.0.1,[::1]").replace(",", " ").split()
if _backend == "aws" and not text("DJANGO_SECRET_KEY"):
    raise ImproperlyConfigured(
        "DJANGO_SECRET_KEY is required with TABLESTOCK_BACKEND=aws. "
        "Give every server the same 50 or more random characters."
    )
SECRET_KEY = text("DJANGO_SECRET_KEY") or stored_secret_key(_data_dir)

DATABASES: dict[str, dict[str, str]] = {}
# Ours come first, so that their commands and templates replace Django's and the backend's.
INSTALLED_APPS = [
    "config",
    "race",
    "reports",
    "storefront",
    "orders",
    "accounts",
    "mail",
    "catalog",
    "tablestock",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.staticfiles",
]
MIDDLEWARE = [
    "tablestock.web.middleware.TableMiddleware",
    "config.middleware.health_check",
    "config.middleware.behind_proxy",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "config.middleware.page_headers",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "tablestock.web.sessions.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "accounts.middleware.require_login",
]
ROOT_URLCONF = "config.urls"
WSGI_APPLICATION = "config.wsgi.application"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [BASE_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "config.navigation.navigation",
            ]
        },
    }
]
TIME_ZONE = "UTC"
USE_I18N = False

STATIC_URL = "/static/"
# Served from where they are, so there is no collectstatic step.
WHITENOISE_USE_FINDERS = True

SESSION_ENGINE = "tablestock.web.sessions"
# Showing a message then costs no write to the session.
MESSAGE_STORAGE = "django.contrib.messages.storage.cookie.CookieStorage"
AUTH_USER_MODEL = "accounts.SignedIn"
LOGIN_URL = "login"
LOGIN_REDIRECT_URL = LOGOUT_REDIRECT_URL = "home"
PASSWORD_HASHERS = ["accounts.hashers.Argon2Hasher"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]

CSRF_FAILURE_VIEW = "config.errors.csrf_failure"
SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = _https
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = _https
SECURE_HSTS_SECONDS = 365 * 24 * 3600 if _https else 0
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
