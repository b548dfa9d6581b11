"""Which orders a download holds."""

from collections.abc import Iterable

from django import forms

from accounts.queries import findable_user
from orders.models import STATUSES, Order, orders
from orders.periods import PeriodForm
from orders.queries import TABS, UNPAID, awaited, every_order, is_awaited
from orders.states import WAITING


def _choice(name: str, values: Iterable[str]) -> forms.ChoiceField:
    return forms.ChoiceField(
        required=False,
        choices=[(value, value) for value in values],
        error_messages={"invalid_choice": f"The {name} is one of {', '.join(values)}."},
    )


class ExportForm(PeriodForm):
    status = _choice("status", STATUSES)
    # From the desk: the list that is on screen.
    tab = _choice("tab", TABS)
    customer = forms.CharField(required=False, strip=False)

    def orders(self) -> Iterable[Order]:
        status, tab, customer = (self.cleaned_data[name] for name in ("status", "tab", "customer"))
        statuses = [each for each in STATUSES if status in ("", each) and tab in ("", UNPAID, each)]
        found: Iterable[Order] = every_order(self.period, statuses)
        if customer or tab == UNPAID:
            listing = orders.of(findable_user(customer).id) if customer else awaited()
            found = (
                it for it in listing if it.status in statuses and self.period.holds(it.placed_at)
            )
        return (order for order in found if not (tab in WAITING and is_awaited(order)))
