from django.apps import AppConfig


class TasksConfig(AppConfig):
    name = "tablestock.tasks"
    label = "tablestock_tasks"
