import os

SECRET_KEY = os.environ["SECRET_KEY"]
ALLOWED_HOSTS = ["localhost", "127.0.0.1"]
TABLESTOCK = {"DATA_DIR": os.environ.get("TRACKER_DATA", "tracker-data")}
INSTALLED_APPS = [
    "examples.tracker",
    "tablestock.auth",
    "tablestock.tasks",
    "tablestock",
    "django.contrib.auth",
    "django.contrib.contenttypes",
]
MIDDLEWARE = ["tablestock.web.middleware.TableMiddleware"]
ROOT_URLCONF = "examples.tracker.urls"
AUTH_USER_MODEL = "tablestock_auth.User"
SESSION_ENGINE = "tablestock.web.sessions"
TASKS = {"default": {"BACKEND": "tablestock.tasks.TableBackend"}}
REST_FRAMEWORK = {"DEFAULT_AUTHENTICATION_CLASSES": ["tablestock.rest.TokenAuthentication"]}
