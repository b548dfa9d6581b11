"""django-oscar, run in its own environment: `python oscar_shop.py FOLDER`.

Each line on stdin names a method of `Shop` and a number, and is answered with one line of JSON.
"""

import json
import re
import shutil
import sys
import time
import warnings
from decimal import Decimal
from pathlib import Path
from urllib.parse import urlencode

import django
import oscar
import oscar.defaults
from django.apps import apps
from django.conf import settings
from django.core.management import call_command

STOCK = 1_000_000
PAGE_SIZE = 24

urlpatterns = []


def configure(folder):
    defaults = {name: value for name, value in vars(oscar.defaults).items() if name.isupper()}
    processors = [
        "django.template.context_processors.request",
        "django.contrib.auth.context_processors.auth",
        "django.contrib.messages.context_processors.messages",
        "oscar.apps.search.context_processors.search_form",
        "oscar.core.context_processors.metadata",
    ]
    settings.configure(
        **defaults | {"OSCAR_PRODUCTS_PER_PAGE": PAGE_SIZE},
        MEDIA_ROOT=folder,
        MEDIA_URL="/media/",
        DEBUG=False,
        SECRET_KEY="only-for-this-benchmark",
        ALLOWED_HOSTS=["testserver"],
        ROOT_URLCONF=__name__,
        SITE_ID=1,
        STATIC_URL="/static/",
        USE_I18N=False,
        INSTALLED_APPS=[*oscar.INSTALLED_APPS, "sorl.thumbnail"],
        # One writer at a time, from the stock check to the commit, so that it cannot oversell.
        DATABASES={
            "default": {
                "ENGINE": "django.db.backends.sqlite3",
                "NAME": folder / "oscar.sqlite3",
                "ATOMIC_REQUESTS": True,
                "CONN_MAX_AGE": None,
                "OPTIONS": {
                    "transaction_mode": "IMMEDIATE",
                    "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; "
                    "PRAGMA fullfsync=ON",
                },
            }
        },
        MIDDLEWARE=[
            "django.middleware.security.SecurityMiddleware",
            "django.contrib.sessions.middleware.SessionMiddleware",
            "django.middleware.common.CommonMiddleware",
            "django.middleware.csrf.CsrfViewMiddleware",
            "django.contrib.auth.middleware.AuthenticationMiddleware",
            "django.contrib.messages.middleware.MessageMiddleware",
            "django.middleware.clickjacking.XFrameOptionsMiddleware",
            "oscar.apps.basket.middleware.BasketMiddleware",
        ],
        TEMPLATES=[
            {
                "BACKEND": "django.template.backends.django.DjangoTemplates",
                "APP_DIRS": True,
                "OPTIONS": {"context_processors": processors},
            }
        ],
        EMAIL_BACKEND="django.core.mail.backends.dummy.EmailBackend",
        HAYSTACK_CONNECTIONS={
            "default": {
                "ENGINE": "haystack.backends.whoosh_backend.WhooshEngine",
                "PATH": str(folder / "whoosh"),
            }
        },
    )
    django.setup()


def create(model, **values):
    return apps.get_model(model).objects.create(**values)


class Shop:
    def __init__(self):
        from django.test import Client
        from django.urls import include, path

        urlpatterns.append(path("", include(apps.get_app_config("oscar").urls[0])))
        call_command("migrate", verbosity=0)
        # Our orders have no address, so Oscar is spared storing one.
        self.kind = create("catalogue.ProductClass", name="Tea", requires_shipping=False)
        self.partner = create("partner.Partner", name="Shop")
        self.record = self.stock(0)
        self.product = self.record.product
        self.buyer = create("auth.User", username="buyer", email="buyer@example.com")
        self.client = Client(enforce_csrf_checks=True)
        self.client.force_login(self.buyer)
        self.client.cookies["csrftoken"] = self.token = "0" * 32

    def stock(self, number):
        return create(
            "partner.StockRecord",
            product=create("catalogue.Product", title=f"Tea {number}", product_class=self.kind),
            partner=self.partner,
            partner_sku=str(number),
            price=Decimal("9.99"),
            num_in_stock=STOCK,
        )

    def fill(self, products):
        for number in range(1, products):
            self.stock(number)
        call_command("rebuild_index", interactive=False, verbosity=0)
        # What Oscar shows for a product that has no picture.
        missing = Path(oscar.__file__).parent / "static/oscar/img/image_not_found.jpg"
        shutil.copy(missing, settings.MEDIA_ROOT)

    def catalogue(self, count):
        started = time.perf_counter()
        pages = [self.client.get("/catalogue/") for _ in range(count)]
        seconds = (time.perf_counter() - started) / count
        shown = set(re.findall(r"/catalogue/tea-\d+_\d+/", pages[-1].content.decode()))
        return {"seconds_each": seconds, "products": len(shown)}

    def post(self, url, **data):
        form = urlencode({"csrfmiddlewaretoken": self.token, **data})
        return self.client.post(url, form, "application/x-www-form-urlencoded")

    def order(self):
        """The seconds that the last step took. Filling the basket and earlier steps are free."""
        self.post(f"/basket/add/{self.product.pk}/", quantity=1)
        self.client.get("/checkout/shipping-method/")
        # Nothing shows the basket's messages here, and they would pile up in the session.
        self.client.cookies.pop("messages", None)
        started = time.perf_counter()
        response = self.post("/checkout/preview/", action="place_order")
        seconds = time.perf_counter() - started
        if response.get("Location") != "/checkout/thank-you/":
            sys.exit(f"Oscar placed no order: {response}")
        return seconds

    def orders(self, count):
        seconds = sum(self.order() for _ in range(count)) / count
        self.record.refresh_from_db()
        return {
            "seconds_each": seconds,
            "orders": self.buyer.orders.count(),
            "units_gone": STOCK - self.record.net_stock_level,
        }


if __name__ == "__main__":
    warnings.filterwarnings("ignore", module="haystack")
    configure(Path(sys.argv[1]))
    shop = Shop()
    for line in sys.stdin:
        job, number = line.split()
        print(json.dumps(getattr(shop, job)(int(number))), flush=True)
