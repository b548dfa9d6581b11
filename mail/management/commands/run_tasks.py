from typing import Any

from mail.upgrades import move_old_mail
from tablestock import Upgrade, is_upgraded
from tablestock.tasks import RunTasksCommand


class Command(RunTasksCommand):
    def handle(self, *args: Any, **options: Any) -> None:
        # Mail that is waiting should not have to wait for `upgrade_table` too.
        if not is_upgraded(move_old_mail):
            move_old_mail(Upgrade())
        super().handle(*args, **options)
