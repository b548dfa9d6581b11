from argparse import ArgumentTypeError
from datetime import datetime
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management import CommandError, CommandParser
from django.forms.utils import from_current_timezone
from django.utils import timezone

from catalog import stock
from catalog.models import products
from catalog.shop import shop_settings
from catalog.stock.drops import MAX_LIMIT, opening
from tablestock.management import TableCommand, whole_number


class Command(TableCommand):
    help = "Starts a drop of a product that many will want at once, or changes its time and limit."
    example = "p#1 --at 2030-06-01T10:00 --limit 2"
    reports = True

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("product", metavar="PRODUCT", help="The product's ID.")
        when = "When it opens, in the shop's time zone unless it names another. Default: now."
        add("--at", metavar="TIME", type=_moment, help=when)
        most = whole_number(1, MAX_LIMIT)
        add("--limit", metavar="N", type=most, help="The most for each buyer. Default: no limit.")

    def handle(self, *args: Any, **options: Any) -> None:
        id, at, limit = options["product"], options["at"], options["limit"]
        at = _moment(at) if isinstance(at, str) else at
        if at and not at.tzinfo:
            at = _in_the_shop_s_zone(at)
        stock.start_drop(products.get(id), opens_at=at, limit=limit or 0)
        units = products.get(id).levels.available
        each = f", at most {limit:,} for each buyer" if limit else ""
        self.report(
            {"product": id, "available": units, "opens_at": at and at.isoformat(), "limit": limit},
            f"The drop of {id!r} {opening(at)}, with {units:,} units{each}.",
        )


def _in_the_shop_s_zone(moment: datetime) -> datetime:
    try:
        with timezone.override(shop_settings().zone):
            return from_current_timezone(moment)
    except ValidationError:
        raise CommandError(
            f"The clocks change around {moment:%Y-%m-%d %H:%M}, so that time comes twice or never. "
            "Choose another, or add its offset from UTC, such as +01:00."
        ) from None


def _moment(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        raise ArgumentTypeError(f"{text!r} is no time. Write it as 2030-06-01T10:00.") from None
