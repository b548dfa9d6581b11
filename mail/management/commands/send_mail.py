from typing import Any

from mail.models import FAILED, WAITING, mails
from mail.outbox import mail_is_on
from mail.sending import Round, send_due
from tablestock.management import TableCommand


class Command(TableCommand):
    help = "Sends the mail that is due, and ends. serve does this by itself."
    example = "--json"
    reports = True

    def handle(self, *args: Any, **options: Any) -> None:
        off = Round(problem="Mail is off. Set TABLESTOCK_EMAIL_URL to turn it on.")
        done = send_due() if mail_is_on() else off
        # The index can still list what was just sent.
        waiting, failed = (
            sum(mail.id not in done.sent for mail in mails.in_group(state))
            for state in (WAITING, FAILED)
        )
        text = f"Sent: {len(done.sent):,}. Waiting: {waiting:,}. Failed: {failed:,}."
        self.report(
            {"sent": len(done.sent), "waiting": waiting, "failed": failed},
            f"{done.problem}\n{text}".lstrip(),
        )
