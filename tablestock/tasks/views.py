"""The staff's page of tasks. It never shows their arguments."""

from datetime import timedelta
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect, QueryDict
from django.utils.decorators import method_decorator
from django.views.generic import TemplateView

from tablestock import Listing
from tablestock.tasks import operations
from tablestock.tasks.framework import Task
from tablestock.tasks.models import FAILED, WAITING, Job, jobs, now, waiting_jobs
from tablestock.web import staff_only

# A job that has been due for this long shows that no runner is at work.
OVERDUE = timedelta(minutes=5)


@method_decorator(staff_only, name="dispatch")
class TasksView(TemplateView):
    template_name = "tablestock/tasks.html"
    title = "Tasks"
    noun = "task"
    # Show this function's tasks alone.
    only: "Task[..., Any] | None" = None

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        state = WAITING if self.request.GET.get("state") == WAITING else FAILED
        long_ago = now() - OVERDUE
        stuck = self._paused().search(
            lambda job: bool(job.problem) or (job.due < long_ago and not job.held)
        )
        return super().get_context_data(**kwargs) | {
            "title": self.title,
            "noun": self.noun,
            "state": state,
            "page": self._own(jobs.in_group(state)).page(self.request.GET.get("cursor")),
            "stuck": next(iter(stuck.page(size=1)), None),
        }

    def post(self, request: HttpRequest) -> HttpResponse:
        messages.success(request, self._act(request.POST), fail_silently=True)
        return HttpResponseRedirect(request.get_full_path())

    def _act(self, sent: QueryDict) -> str:
        if "retry_all" in sent:
            count = operations.retry([*self._own(jobs.in_group(FAILED)), *self._paused()])
            return f"To be tried again now: {count:,}."
        subject, ticket = sent.get("subject", ""), sent.get("ticket", "")
        if "drop" in sent and ticket:
            operations.drop(subject, ticket)
            return f"The {self.noun} was dropped."
        if operations.retry(job for job in jobs.of(subject) if job.ticket == ticket):
            return f"The {self.noun} will be tried again now."
        return f"That {self.noun} has been tried again or dropped meanwhile."

    def _paused(self) -> Listing[Job]:
        """All that wait after a problem are among these, and none that is set for next week."""
        return self._own(waiting_jobs(now() + operations.LONGEST_PAUSE))

    def _own(self, listing: Listing[Job]) -> Listing[Job]:
        path = self.only and self.only.module_path
        return listing.search(lambda job: job.task == path) if path else listing
