"""Which orders a download holds."""

from django import forms

from orders.models import STATUSES
from orders.period import PeriodForm


class ExportForm(PeriodForm):
    status = forms.ChoiceField(
        required=False,
        choices=[(status, status) for status in STATUSES],
        error_messages={"invalid_choice": f"The status is one of {', '.join(STATUSES)}."},
    )
