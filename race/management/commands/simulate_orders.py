from typing import Any

from django.core.management import CommandError, CommandParser

from catalog.models import MAX_STOCK
from orders.operations import STRICT
from race.operations import RACE_POLICIES, Race, run_race, scratch_rows
from tablestock.management import TableCommand, whole_number

_TABLE = """\
{requests} buyers read one product, then each ordered 1 under the policy “{policy}”.

  Placed     {placed:>6}
  Conflicts  {conflicts:>6}
  Sold out   {sold_out:>6}
  Errors     {errors:>6}
  Oversold   {oversold:>6}

  Stock      {stock_before:>6} -> {stock_after}
  Version    {version_before:>6} -> {version_after}"""
_WRONG = "\n\nThe stock is wrong. Units sold and never taken off: {not_taken_off}."


class Command(TableCommand):
    help = "Races buyers for one product: all read it, meet at a barrier, then each orders one."
    example = "--number-of-requests 100 --policy resolve --stock 10 --processes 4"
    reports = True

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("--number-of-requests", type=whole_number(1, 2000), default=100, help="Default: 100.")
        add("--policy", choices=RACE_POLICIES, default=STRICT, help="Default: strict.")
        add("--stock", type=whole_number(0, MAX_STOCK), help="Of the scratch product. Default: 4.")
        add("--processes", type=whole_number(1, 32), default=1, help="Default: 1.")
        add("--drop", action="store_true", help="Race for a drop, with a user for each buyer.")
        add("--product", metavar="ID", help="Race for this real product. Its orders are kept.")
        add("--user", metavar="ID", help="The buyer of the real product. Default: U1.")

    def handle(self, *args: Any, **options: Any) -> None:
        race = self._run(options)
        figures = race.figures()
        text = _TABLE + (_WRONG if figures["not_taken_off"] else "")
        self.report(figures, text.format(policy=race.policy, **figures))

    def _run(self, options: dict[str, Any]) -> Race:
        field = (options["number_of_requests"], options["policy"], options["processes"])
        if options["product"] is not None:
            if options["stock"] is not None:
                raise CommandError("--stock is for the scratch product. Leave it or --product out.")
            if options["drop"]:
                raise CommandError(
                    "--drop is for the scratch product. Use start_drop on a real one."
                )
            return run_race(options["product"], options["user"] or "U1", *field)
        if options["user"]:
            raise CommandError("--user goes with --product. A scratch product has its own buyer.")
        stock = 4 if options["stock"] is None else options["stock"]
        buyers = options["number_of_requests"] if options["drop"] else 1
        with scratch_rows(stock, buyers=buyers, drop=options["drop"]) as id:
            return run_race(id, id, *field)
