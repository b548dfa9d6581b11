"""The shop's settings, cut off from the developer's own data, `.env` and AWS account."""

import atexit
import os
import shutil
import tempfile

_data_dir = tempfile.mkdtemp(prefix="tablestock-tests-")
atexit.register(shutil.rmtree, _data_dir, ignore_errors=True)
os.environ.update(
    TABLESTOCK_BACKEND="embedded",
    TABLESTOCK_TABLE="tablestock",
    TABLESTOCK_DATA_DIR=_data_dir,
    TABLESTOCK_DEADLINE="10",
    TABLESTOCK_ORDER_POLICY="resolve",
    TABLESTOCK_CURRENCY="USD",
    TABLESTOCK_REQUIRE_LOGIN="off",
    TABLESTOCK_HTTPS="off",
    TABLESTOCK_PROXIES="0",
    TABLESTOCK_EMAIL_URL="",
    TABLESTOCK_EMAIL_FROM="",
    TABLESTOCK_SITE_URL="",
    TABLESTOCK_DOMAIN="",
    TABLESTOCK_STRIPE_KEY="",
    TABLESTOCK_STRIPE_WEBHOOK_SECRET="",
    TABLESTOCK_STRIPE_URL="",
    DJANGO_SECRET_KEY_FALLBACKS="",
    DJANGO_SECRET_KEY="for-tests-only-0123456789-abcdefghijklmnopqrstuvwxyz",
    DJANGO_DEBUG="off",
    DJANGO_ALLOWED_HOSTS="localhost,127.0.0.1",
    AWS_EC2_METADATA_DISABLED="true",
)

from config.settings import *  # noqa: E402, F403
