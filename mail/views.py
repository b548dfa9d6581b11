from typing import Any

from mail.settings import mail_is_on
from mail.tasks import deliver
from tablestock.tasks import TasksView


class MailView(TasksView):
    template_name = "mail/unsent.html"
    title = "Unsent mail"
    noun = "mail"
    only = deliver

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(mail_is_on=mail_is_on(), **kwargs)
