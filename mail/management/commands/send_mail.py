from typing import Any

from mail.management.commands import run_tasks
from mail.settings import mail_is_on
from mail.tasks import deliver
from tablestock.tasks import Report


class Command(run_tasks.Command):
    help = "Runs the tasks that are due, as run_tasks does, and counts only the mail among them."

    def figures(self, run: Report) -> dict[str, int]:
        mail = deliver.module_path
        return {"sent": run.done[mail], "waiting": run.waiting[mail], "failed": run.failed[mail]}

    def report(self, figures: Any, text: str) -> None:
        off = "Mail is off. Set TABLESTOCK_EMAIL_URL to turn it on.\n"
        super().report(figures, text if mail_is_on() else off + text)
