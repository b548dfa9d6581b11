import logging
from contextlib import ExitStack, suppress
from typing import Any

from django.core.management.base import CommandError, CommandParser

from tablestock.inspecting import draft_of
from tablestock.inspecting.identifiers import sounds_secret
from tablestock.management.base import TableCommand, whole_number
from tablestock.table.schema.fields import Field
from tablestock.table.schema.foreign import Table
from tablestock.web.browser import browser


class Command(TableCommand):
    help = "Serves pages for any table on 127.0.0.1, and prints the link that opens them."
    example = "OnlineShop --write"
    # It needs no project, and a mistake in one is no reason not to look at a table.
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", metavar="NAME", help="The table's name.")
        parser.add_argument(
            "--port",
            type=whole_number(0, 65535),
            default=0,
            help="The port on 127.0.0.1. Default: any free one.",
        )
        parser.add_argument(
            "--write", action="store_true", help="Allow creating, editing and deleting rows."
        )

    def handle(self, *args: Any, name: str, port: int, write: bool, **options: Any) -> None:
        entity_types = _drafted(name).entity_types
        if not entity_types:
            raise CommandError(f"{name} has no rows from which to tell its types.")
        # Without DEBUG, Django would mail a fault to the site's admins, and print nothing.
        faults = logging.StreamHandler()
        faults.setLevel(logging.ERROR)
        logging.getLogger("django.request").addHandler(faults)
        with ExitStack() as stack, suppress(KeyboardInterrupt):
            try:
                server = stack.enter_context(browser(entity_types, port, write))
            except OSError as error:
                raise CommandError(
                    f"Cannot listen on port {port}: {error.strerror}. Choose another with --port."
                ) from error
            rights = "read and change" if write else "read"
            self.stdout.write(
                f"Open {server.link}\n"
                f"Whoever has that link can {rights} {name} from this machine. "
                f"{'' if write else 'Add --write to edit. '}Stop with Ctrl-C."
            )
            self.stdout.flush()
            server.serve_forever()


def _drafted(name: str) -> Table:
    """The table as `inspect_table` would declare it."""
    module: dict[str, Any] = {"__name__": "draft"}
    exec(compile(draft_of(name), "draft", "exec"), module)
    table = next(value for value in module.values() if isinstance(value, Table))
    # The draft leaves that to whoever edits it, and nobody has edited this one.
    for kind in table.entity_types:
        for called, field in kind.own_attributes().items():
            in_a_key = called in kind.key.followed or field.attr_name in table.types
            if isinstance(field, Field) and sounds_secret(called) and not in_a_key:
                field.secret = True
    return table
