from django.urls import path

from catalog.stock import views

urlpatterns = [
    path("products/<entity_id:id>/stock/", views.product_stock, name="product-stock"),
]
