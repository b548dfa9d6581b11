from django.urls import path

from mail.views import MailView
from tablestock.tasks import TasksView

urlpatterns = [
    path("mail/", MailView.as_view(), name="mail"),
    path("tasks/", TasksView.as_view(), name="tasks"),
]
