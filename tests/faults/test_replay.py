"""A file of orders gives the same totals when a third of all transactions meet a fault."""

import io
import json
import random

import pytest
from django.core.management import call_command

from tests.support import faults
from tests.support.commands import ROOT

DATA = ROOT.parent / "shared" / "data"


def run(*args):
    output = io.StringIO()
    call_command(*map(str, args), "--json", stdout=output, stderr=io.StringIO())
    return json.loads(output.getvalue())


def replay(wire, products, orders):
    dice, deck = random.Random(4), []
    kinds = [
        fault for fault in faults.FAULTS if fault not in (faults.unprocessed, faults.empty_page)
    ]

    def a_third(call):
        if call.operation != faults.TRANSACTION:
            return None
        # Dealt from a deck, so that the share is exact and every kind of fault comes up.
        if not deck:
            deck.extend(dice.sample([*kinds, *[None] * 2 * len(kinds)], 3 * len(kinds)))
        return deck.pop()

    with wire.inject(a_third) as hit:
        run("populate_table")
        run("import_products", products)
        placed = run("place_orders", orders, "--user", "U1")
        again = run("place_orders", orders, "--user", "U1")
    sent = sum(call.operation == faults.TRANSACTION for call in wire.calls)
    assert len(hit) >= len(kinds)
    assert len(hit) / sent == pytest.approx(1 / 3, abs=0.06)
    assert (again["placed"], again["already_placed"]) == (0, placed["placed"])
    return (placed["placed"], placed["refused"], placed["revenue"]), run("check_stock")


@pytest.mark.slow
@pytest.mark.skipif(not DATA.is_dir(), reason="The Northwind files are not in ../shared/data/.")
def test_northwind_replay_gives_its_true_totals(wire):
    files = DATA / "northwind_products.csv", DATA / "northwind_order_details.csv"
    totals, audit = replay(wire, *files)
    assert totals == (95, 735, "47749.90")
    # The sample products hold 23 units.
    assert (audit["mismatches"], audit["orders"], audit["units"]) == ([], 95, 1060 + 23)


def test_small_replay_stops_exactly_where_the_stock_ends(wire, tmp_path):
    products, orders = tmp_path / "products.csv", tmp_path / "orders.csv"
    products.write_text("id,name,price,quantity\ntea,Tea,2.50,40\njam,Jam,1.10,100\n")
    lines = [f"{n},tea,1\n{n},jam,2\n" for n in range(1, 51)]
    orders.write_text("".join(["order,product,quantity\n", *lines]))
    totals, audit = replay(wire, products, orders)
    assert totals == (40, 10, "188.00")
    assert (audit["mismatches"], audit["orders"], audit["units"]) == ([], 40, 20 + 23)
