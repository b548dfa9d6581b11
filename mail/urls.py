from django.urls import path

from mail import views

urlpatterns = [
    path("mail/", views.unsent, name="mail"),
    path("mail/<entity_id:user_id>/<entity_id:id>/retry/", views.retry, name="mail-retry"),
    path("mail/<entity_id:user_id>/<entity_id:id>/drop/", views.drop, name="mail-drop"),
]
