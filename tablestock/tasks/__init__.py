"""A backend for Django's tasks framework that keeps tasks in the table."""

from tablestock.tasks.backend import TableBackend, about
from tablestock.tasks.framework import task
from tablestock.tasks.management.commands.run_tasks import Command as RunTasksCommand
from tablestock.tasks.operations import drop_tasks_about
from tablestock.tasks.runner import GiveUp, Report, TryLater, in_background, run_due
from tablestock.tasks.views import TasksView

__all__ = [
    "GiveUp",
    "Report",
    "RunTasksCommand",
    "TableBackend",
    "TasksView",
    "TryLater",
    "about",
    "drop_tasks_about",
    "in_background",
    "run_due",
    "task",
]
