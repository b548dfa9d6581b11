from typing import Any

from mail.operations import mail_is_on, queue_mail

__all__ = ["mail_is_on", "stage_mail"]


def stage_mail(writes: Any, *mail: Any) -> None:
    queue_mail(*mail)
