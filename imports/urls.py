from django.urls import path

from imports import views

urlpatterns = [
    path("products/-/import/", views.import_products, name="product-import"),
]
