"""The orders as a download."""

from django import forms
from django.http import HttpRequest, HttpResponseBase
from django.views.decorators.http import require_safe

from orders.exporting import HEADER, order_rows
from orders.models import STATUSES
from orders.period import PeriodForm
from tablestock.web import csv_download, error_page, staff_only


class ExportForm(PeriodForm):
    status = forms.ChoiceField(
        required=False,
        choices=[(status, status) for status in STATUSES],
        error_messages={"invalid_choice": f"The status is one of {', '.join(STATUSES)}."},
    )


@staff_only
@require_safe
def export_orders(request: HttpRequest) -> HttpResponseBase:
    form = ExportForm(request.GET)
    if not form.is_valid():
        problems = dict.fromkeys(str(each) for errors in form.errors.values() for each in errors)
        return error_page(request, 400, "Nothing was exported", " ".join(problems))
    return csv_download("orders", HEADER, order_rows(form.period, form.cleaned_data["status"]))
