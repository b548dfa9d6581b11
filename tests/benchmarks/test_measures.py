"""Each measure checks its own work and raises if it is wrong. Times are never judged here."""

import shutil
import sys

import pytest

from benchmarks.__main__ import MEASURES, find_measure
from benchmarks.measures import (
    buyer,
    calls,
    checkout,
    contention,
    cpu,
    engine,
    importing,
    overhead,
    pages,
    rush,
    serving,
    startup,
    tenants,
    transfer,
    visitors,
)
from benchmarks.support import shop
from benchmarks.support.processes import ROOT
from benchmarks.support.results import WrongOutcome, ratio

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="The benchmarks need POSIX.")

needs_wrk = pytest.mark.skipif(not shutil.which("wrk"), reason="wrk is not installed.")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("measure", "sizes"),
    [
        pytest.param(visitors.measure, {"seconds": 1, "rate": 2, "cards": 2}, id="visitors"),
        pytest.param(calls.measure, {"orders": 2}, id="calls"),
        pytest.param(cpu.measure, {"rounds": 1, "count": 1, "with_pydynox": False}, id="cpu"),
        pytest.param(tenants.measure, {"rounds": 1, "count": 1, "others": 5}, id="tenants"),
        pytest.param(overhead.measure, {"rounds": 1, "count": 2}, id="overhead"),
        pytest.param(contention.measure, {"rounds": 1, "buyers": 4, "processes": 2}, id="race"),
        pytest.param(pages.measure, {"rounds": 1, "views": 1, "small": 3, "large": 30}, id="pages"),
        pytest.param(
            engine.compare, {"peer": engine.OURS, "rounds": 1, "items": 30}, id="engine to itself"
        ),
        pytest.param(importing.measure, {"rounds": 2, "count": 60}, id="import"),
        pytest.param(
            serving.measure, {"seconds": 2, "connections": 2}, id="serve", marks=needs_wrk
        ),
        pytest.param(rush.measure, {"buyers": 20, "ordinary_buyers": 5, "hold": 0.01}, id="rush"),
        pytest.param(startup.measure, {"rounds": 1}, id="startup"),
        pytest.param(transfer.measure, {"small": 1, "large": 3}, id="transfer"),
    ],
)
def test_a_measure_does_its_work_at_a_tiny_size(measure, sizes, tmp_path):
    assert any(result.target for result in list(measure(tmp_path, **sizes)))


def test_our_side_of_the_checkout_stores_its_orders(tmp_path):
    with checkout.tablestock(tmp_path, orders=2) as round:
        round()
        assert shop.units_ordered() == shop.units_gone("tea") == 2


@pytest.mark.slow
def test_our_side_of_the_buyers_pages_shows_products_and_orders(tmp_path):
    with buyer.tablestock(tmp_path / "shop", ROOT, products=3, orders=2) as round:
        assert round().keys() == {"/", "/orders/"}


def test_a_checkout_that_orders_nothing_is_not_timed(tmp_path, monkeypatch):
    # A stranger's form redirects too, but to the sign-in page.
    monkeypatch.setattr("django.test.Client.force_login", lambda *_: None)
    with checkout.tablestock(tmp_path, orders=1) as round, pytest.raises(WrongOutcome):
        round()


def test_a_target_is_judged_by_the_median_of_the_rounds():
    above, below = [4, 12, 90], [1, 2, 10]
    assert ratio("", above, below, at_least=6).met
    assert not ratio("", above, below, at_least=7).met
    assert not ratio("", above, below, at_most=5).met


@pytest.mark.parametrize("name", MEASURES)
def test_each_name_on_the_command_line_has_its_measure(name):
    assert callable(find_measure(name))
