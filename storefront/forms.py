"""The forms of the settings page and of a product's picture."""

from base64 import b64decode, b64encode
from collections.abc import Iterator
from decimal import Decimal
from io import BytesIO
from typing import IO, Any, cast

from django import forms
from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from catalog.forms import PercentField
from catalog.models import DeliveryOption, Shop, picture_host
from catalog.models.shop import DAYS_TO_PAY, MAX_DELIVERY_OPTIONS, check_hosts, time_zones
from catalog.money import rounded
from catalog.prices import PriceField
from storefront.pictures import as_logo
from tablestock import Invalid
from tablestock.web import TextField, entity_form

# The settings page: for each section, its settings with their labels and hints.
SECTIONS = {
    "Your shop": {
        "name": ("Name", "On every page and in mail."),
        "logo": ("Logo", "A JPEG, PNG or WebP picture, for every page."),
        "remove_logo": ("Remove the logo", ""),
        "home_text": ("Home text", "A welcome, above the products."),
        "contact_text": ("Contact text", "At the foot of every page: address, phone, hours."),
        "time_zone": (
            "Time zone",
            "Times are shown in it, and a report’s days begin at its midnight.",
        ),
    },
    "Ways to pay": {
        "pay_on_delivery": ("Pay on delivery or collection", "You mark the order as paid."),
        "pay_by_transfer": (
            "Pay by bank transfer",
            "You mark the order as paid when the money arrives.",
        ),
        "transfer_instructions": (
            "Instructions for a transfer",
            "Your bank details. Buyers are also told to give the order’s number as the reference.",
        ),
        "transfer_days": (
            "Days to pay a transfer",
            f"Then an unpaid order is cancelled and its units go on sale. If empty, {DAYS_TO_PAY}.",
        ),
    },
    "Delivery": {
        "delivery_options": (
            "Delivery options",
            "Buyers choose one, and the first is the usual. Empty a row to remove it.",
        ),
        "ask_for_delivery": (
            "Ask for delivery details",
            "A name, an address, and a phone or e-mail. Delivery options always ask for them.",
        ),
    },
    "Tax": {
        "tax_rate": ("Tax rate, in percent", "Empty for no tax. A product can have its own rate."),
        "prices_include_tax": (
            "Prices include tax",
            "Otherwise it is added at checkout. The same goes for delivery charges.",
        ),
    },
    "Orders": {
        "allow_guests": (
            "Let guests order",
            "They give an e-mail address, need no account, and follow the order by a secret link.",
        ),
        "orders_email": ("Send new orders to", "This e-mail address gets a mail for each order."),
    },
    "Pictures from other sites": {
        "hosts": (
            "Allowed picture hosts",
            "One on each line, such as cdn.shopify.com. A product’s picture address is shown only "
            "if its host is here. These hosts learn which pictures your visitors look at.",
        ),
    },
}
_WORDS = {name: words for section in SECTIONS.values() for name, words in section.items()}
SETTINGS = [name for name in _WORDS if name not in ("logo", "remove_logo", "delivery_options")]
_KINDS = "image/jpeg,image/png,image/webp,image/gif,image/avif"


def _file_field(**options: Any) -> forms.FileField:
    return forms.FileField(widget=forms.FileInput({"accept": _KINDS}), **options)


class PictureForm(forms.Form):
    picture = _file_field(error_messages={"required": "Choose a file first."})


class HostsField(TextField):
    def to_python(self, value: Any) -> str:
        # People paste a picture's whole address.
        typed = super().to_python(value).replace(",", " ").split()
        return "\n".join(dict.fromkeys(picture_host(each) or each.lower() for each in typed))

    def validate(self, value: str) -> None:
        try:
            check_hosts(value)
        except ValueError as error:
            raise forms.ValidationError(str(error)) from error


class DeliveryRows(forms.Textarea):
    """A row of boxes for each option. Their value is one text, which an edit can compare and show.

    Each line is such as `By post | 4.90 | 50.00 | delivery`.
    """

    def value_from_datadict(self, data: Any, files: Any, name: str) -> str:
        if name in data:
            # From the page that asks whose change to keep.
            return str(data[name])
        rows = []
        for number in range(MAX_DELIVERY_OPTIONS):
            cells = (
                data.get(f"{name}_{number}_{part}", "")
                for part in ("name", "price", "free_above", "collection")
            )
            called, price, free, collection = (" ".join(cell.split()) for cell in cells)
            if called or price or free:
                rows.append(_line(called, price, free, bool(collection)))
        return "\n".join(rows)

    def value_omitted_from_data(self, data: Any, files: Any, name: str) -> bool:
        return name not in data and f"{name}_0_name" not in data

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        rows = list(_cells(value or ""))
        spare = min(max(3 - len(rows), 2), MAX_DELIVERY_OPTIONS - len(rows))
        context = {"name": name, "rows": rows + [("", "", "", False)] * spare}
        return render_to_string("shop/_delivery_options.html", context)


def _line(name: str, price: object, free_above: object, collection: bool) -> str:
    figures = (str(figure).replace("|", "/") for figure in (price, free_above))
    return " | ".join([name, *figures, "collection" if collection else "delivery"])


def _cells(text: str) -> Iterator[tuple[str, str, str, bool]]:
    for line in text.splitlines():
        name, price, free_above, kind, *_ = (
            cell.strip() for cell in [*line.rsplit("|", 3), "", "", ""]
        )
        yield name, price, free_above, kind == "collection"


class DeliveryOptionsField(forms.Field):
    widget = DeliveryRows

    def prepare_value(self, value: Any) -> str:
        if isinstance(value, str | None):
            return value or ""
        return "\n".join(
            _line(name, price, "" if free is None else free, collection)
            for name, price, free, collection in value
        )

    def to_python(self, value: Any) -> tuple[DeliveryOption, ...]:
        amount = PriceField().to_python
        return tuple(
            DeliveryOption(name, amount(price) or rounded(Decimal(0)), amount(free), collection)
            for name, price, free, collection in _cells(value or "")
        )

    def validate(self, value: tuple[DeliveryOption, ...]) -> None:
        try:
            Shop.delivery_options.check(value)
        except Invalid as error:
            raise forms.ValidationError(str(error)) from error


class SettingsForm(entity_form(Shop, SETTINGS)):  # type: ignore[misc]
    time_zone = forms.ChoiceField(
        choices=lambda: [(it, it.replace("_", " ")) for it in time_zones()]
    )
    hosts = HostsField(required=False, max_length=Shop.hosts.max_length, widget=forms.Textarea)
    delivery_options = DeliveryOptionsField(required=False)
    tax_rate = PercentField(required=False)
    logo = _file_field(required=False)
    remove_logo = forms.BooleanField(required=False)
    # A browser forgets a chosen file when the form comes back, so the form carries it.
    kept_logo = forms.CharField(required=False, widget=forms.HiddenInput)
    keeps_files = True

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        for name, (label, hint) in _WORDS.items():
            field = self.fields[name]
            field.label, field.help_text = label, hint
            if "rows" in field.widget.attrs:
                field.widget.attrs["rows"] = 3

    @property
    def sections(self) -> dict[str, list[forms.BoundField]]:
        return {title: [self[name] for name in names] for title, names in SECTIONS.items()}

    def clean_kept_logo(self) -> IO[bytes] | None:
        """The logo to store: the one just chosen, or else the one from the last sending."""
        if chosen := self.cleaned_data.get("logo"):
            try:
                kept = b64encode(as_logo(chosen)).decode()
            except Invalid as error:
                self.add_error("logo", str(error))
                return None
            self.data: Any = self.data.copy()
            self.data["kept_logo"] = kept
            return cast(IO[bytes], chosen)
        try:
            kept = self.cleaned_data["kept_logo"]
            return BytesIO(b64decode(kept)) if kept else None
        except ValueError:
            raise forms.ValidationError("Choose the logo again.") from None

    def clean(self) -> None:
        data = self.cleaned_data
        if data.get("pay_by_transfer") and data.get("transfer_instructions") == "":
            self.add_error("transfer_instructions", "Tell buyers where to send the money.")
