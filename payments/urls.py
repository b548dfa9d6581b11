from django.urls import path

from payments import views

urlpatterns = [
    path("stripe/", views.webhook, name="stripe-webhook"),
    path("return/<entity_id:id>/", views.returned, name="card-return"),
]
