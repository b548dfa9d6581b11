from typing import Any

from django.apps import AppConfig
from django.core import checks

from tablestock.tasks.backend import TableBackend
from tablestock.tasks.framework import task_backends


class TasksConfig(AppConfig):
    name = "tablestock.tasks"
    label = "tablestock_tasks"

    def ready(self) -> None:
        checks.register(check_settings, "tablestock")


def check_settings(**_: Any) -> list[checks.CheckMessage]:
    if any(isinstance(backend, TableBackend) for backend in task_backends.all()):
        return []
    message = "Tasks are not kept in the table, so one could run for a write that was refused."
    hint = 'Set TASKS = {"default": {"BACKEND": "tablestock.tasks.TableBackend"}}.'
    return [checks.Error(message, hint, id="tablestock_tasks.E001")]
