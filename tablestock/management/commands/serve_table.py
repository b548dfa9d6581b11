from contextlib import suppress
from typing import Any

from django.core.management.base import CommandError, CommandParser

from tablestock.management.base import TableCommand, whole_number
from tablestock.table.schema import tables
from tablestock.table.transport.connection import current_table


class Command(TableCommand):
    help = "Serves the embedded table on loopback, for the AWS CLI and other DynamoDB clients."
    example = "--port 8001"

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--port",
            type=whole_number(0, 65535),
            default=8001,
            help="The port on 127.0.0.1; 0 takes any free one. Default: 8001.",
        )

    def handle(self, *args: Any, port: int, **options: Any) -> None:
        table = current_table()
        if table.engine is None:
            raise CommandError(
                "serve_table serves the embedded table, but TABLESTOCK_BACKEND is “aws”. "
                "Point your client at that endpoint instead."
            )
        # Imported here, so that the aws backend never loads moto.
        from tablestock.embedded.server import Server

        tables.create_table(table)
        try:
            server = Server(table.engine, port)
        except OSError as error:
            raise CommandError(
                f"Cannot listen on port {port}: {error.strerror}. Choose another with --port."
            ) from error
        with server, suppress(KeyboardInterrupt):
            self.stdout.write(
                f"Serving the {table}, at {server.url}\n"
                "Any program on this machine can read and change it there, with any credentials.\n"
                f"Try: aws dynamodb describe-table --table-name {table.name} "
                f"--endpoint-url {server.url}\n"
                "Stop with Ctrl-C."
            )
            self.stdout.flush()
            server.serve_forever()
        table.close()
