"""The sales report, the list of what is running out, and the downloads."""

from datetime import date, timedelta
from decimal import Decimal
from functools import partial
from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_safe

from catalog.money import money
from catalog.shop import shop_settings
from orders.periods import PeriodForm
from reports.chart import bar_chart
from reports.exports import ORDER_HEADER, PRODUCT_HEADER, order_rows, product_rows
from reports.forms import ExportForm
from reports.sales import USUAL_DAYS, TooMuch, days_of, sales_between
from reports.shelves import LOW, check_shelves
from tablestock import side_by_side
from tablestock.web import csv_download, error_page, staff_only


@staff_only
@require_safe
def report(request: HttpRequest) -> HttpResponse:
    zone = shop_settings().zone
    today = timezone.localdate(timezone=zone)
    context: dict[str, Any] = {"title": "Reports", "zone": zone, "ranges": _ranges(today)}
    form = PeriodForm(request.GET)
    if not form.is_valid():
        return render(request, "reports/report.html", context | {"form": form}, status=400)
    first, last = days_of(form.period, today)
    form = PeriodForm({"from": str(first), "to": str(last)})
    context |= {"form": form, "first": first, "last": last, "low": LOW}
    try:
        context |= _figures(first, last)
    except TooMuch as error:
        context["too_much"] = error
    return render(request, "reports/report.html", context)


@staff_only
@require_safe
def low_stock(request: HttpRequest) -> HttpResponse:
    context = {
        "title": "Low or sold out",
        "crumbs": [("Reports", reverse("reports"))],
        "shelves": check_shelves(request.GET.get("cursor")),
        "low": LOW,
    }
    return render(request, "reports/low_stock.html", context)


@staff_only
@require_safe
def export_products(request: HttpRequest) -> HttpResponseBase:
    return csv_download("products", PRODUCT_HEADER, product_rows())


@staff_only
@require_safe
def export_orders(request: HttpRequest) -> HttpResponseBase:
    form = ExportForm(request.GET)
    if not form.is_valid():
        problems = dict.fromkeys(str(each) for errors in form.errors.values() for each in errors)
        return error_page(request, 400, "Nothing was exported", " ".join(problems))
    return csv_download("orders", ORDER_HEADER, order_rows(form.orders()))


def _ranges(today: date) -> list[tuple[str, date, date]]:
    month_end = today.replace(day=1) - timedelta(days=1)
    return [
        ("Today", today, today),
        ("7 days", today - timedelta(days=6), today),
        (f"{USUAL_DAYS} days", today - timedelta(days=USUAL_DAYS - 1), today),
        ("Last month", month_end.replace(day=1), month_end),
    ]


def _figures(first: date, last: date) -> dict[str, Any]:
    sales, shelves = side_by_side(partial(sales_between, first, last), check_shelves)
    days = sales.days.values()
    charts = [
        bar_chart("Revenue by day", {day.date: day.revenue for day in days}, money),
        bar_chart("Orders by day", {day.date: Decimal(day.orders) for day in days}, "{:,}".format),
    ]
    return {"sales": sales, "charts": charts, "shelves": shelves}
