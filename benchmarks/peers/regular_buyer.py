"""A buyer with many orders, in whichever release is on Python's path.

`python regular_buyer.py PRODUCT_LIST`. Each line on stdin names a method of `Buyer` and a number,
and is answered with one line of JSON.
"""

import io
import json
import re
import sys
import time

import django
from django.core.management import call_command

PAGES = {"/": r'href="(/products/sku-\d+/)"', "/orders/": r'href="(/orders/\w{20,}/)"'}


class Buyer:
    def __init__(self, product_list):
        from django.test import Client

        from accounts.models import SignedIn
        from accounts.operations import open_account

        call_command("create_table", stdout=io.StringIO())
        call_command("import_products", product_list, stdout=io.StringIO())
        self.client = Client(enforce_csrf_checks=True, HTTP_HOST="127.0.0.1")
        self.client.force_login(SignedIn.of(open_account("buyer", None)))
        self.products = sorted(set(re.findall(PAGES["/"], self.client.get("/").text)))
        self.placed = 0

    def order(self, count):
        """From the first page's products in turn, so that each order changes that page."""
        for _ in range(count):
            page = self.client.get(self.products[self.placed % len(self.products)]).text
            form = re.findall(r'name="(csrfmiddlewaretoken|offer|quantity)" value="([^"]*)"', page)
            reply = self.client.post("/checkout/", dict(form), follow=True)
            self.placed += bool(re.fullmatch(r"/orders/\w+/", reply.request["PATH_INFO"]))
        return self.placed

    def look(self, count):
        """For each page, its seconds just after an order, and how many things it showed."""
        seconds, shown = dict.fromkeys(PAGES, 0), {}
        for _ in range(count):
            self.order(1)
            for url, link in PAGES.items():
                started = time.perf_counter()
                reply = self.client.get(url)
                seconds[url] += (time.perf_counter() - started) / count
                shown[url] = len(set(re.findall(link, reply.text)))
        return {"seconds": seconds, "shown": shown, "orders": self.placed}


if __name__ == "__main__":
    django.setup()
    buyer = Buyer(sys.argv[1])
    for line in sys.stdin:
        job, number = line.split()
        print(json.dumps(getattr(buyer, job)(int(number))), flush=True)
