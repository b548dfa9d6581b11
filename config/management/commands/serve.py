import os
import secrets
import socket
import sys
from typing import Any

from django.conf import settings
from django.core.management import CommandError, CommandParser, call_command

from accounts.operations import open_account
from config.serving.worker import serve_on
from tablestock import (
    Misconfigured,
    NeedsUpgrade,
    Unavailable,
    check_table,
    current_table,
    is_upgraded,
)
from tablestock.management import TableCommand, whole_number

FORKS = sys.platform != "win32"
_DEMO_ACCOUNTS = {"admin": "", "abel": "U1", "nestor": "U2"}


class Command(TableCommand):
    help = "Runs the shop on a production server, with static files and debug off."
    example = "--port 8000 --workers 4"
    # All of them, which also loads the views once for every worker to share.
    requires_system_checks = "__all__"  # type: ignore[assignment]

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("--host", default="127.0.0.1", help="Default: 127.0.0.1.")
        add("--port", type=whole_number(1, 65535), default=8000, help="Default: 8000.")
        add("--workers", type=whole_number(1, 64), help="Default: one for each core, from 2 to 8.")
        add(
            "--demo", action="store_true", help="Give an empty embedded table samples and accounts."
        )

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        settings.DEBUG = False
        host = host.strip("[]")
        # Before the demo, whose passwords are printed only once.
        _listen(host, port).close()
        self._check_table()
        if current_table().embedded and not is_upgraded():
            self._upgrade()
        if options["demo"]:
            self._demo()
        from config.wsgi import application

        address = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
        self.stdout.write(f"Serving on http://{address}/ (Ctrl-C stops it)")
        # Each worker opens its own connections.
        current_table().close()
        if not FORKS:
            # On Windows one process serves, with as many sockets as select takes there.
            serve_on(_listen(host, port), application, 500, lambda: True)
        else:
            from config.serving.supervisor import supervise

            workers = options["workers"] or min(max(os.cpu_count() or 2, 2), 8)
            supervise(application, address, workers)

    def _check_table(self) -> None:
        try:
            current_table().ping()
            check_table()
        except (Misconfigured, NeedsUpgrade):
            raise
        except Unavailable as error:
            self.stderr.write(f"{error} Pages answer 503 until it is back.")

    def _upgrade(self) -> None:
        self.stdout.write("Upgrading the table. It is safe to interrupt this.")
        try:
            call_command("upgrade_table", stdout=self.stdout, stderr=self.stderr)
        except CommandError as error:
            # The pages in which the shopkeeper can mend what stopped it work without the upgrade.
            self.stderr.write(f"{error} The shop is served meanwhile.")

    def _demo(self) -> None:
        if not current_table().embedded:
            self.stdout.write("--demo is for the embedded table only, so nothing was added.")
        elif not current_table().is_empty():
            self.stdout.write(
                "The table has data, so --demo added nothing. "
                "For an account, run createsuperuser or changepassword."
            )
        else:
            # Imported here, since it loads Pillow, which every worker would then carry.
            from storefront.demo import open_demo_shop

            open_demo_shop()
            self.stdout.write("Added the samples and these accounts. The passwords are shown once:")
            for username, user_id in _DEMO_ACCOUNTS.items():
                password = secrets.token_hex(8)
                open_account(username, password, staff=not user_id, user_id=user_id)
                self.stdout.write(f"  {username:<8}{password}")


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:
        raise CommandError(
            f"Cannot listen on {host}, port {port}: {error}. Choose another --host or --port."
        ) from error
