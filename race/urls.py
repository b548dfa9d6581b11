from django.urls import path

from race import views

urlpatterns = [path("race/", views.race, name="race")]
