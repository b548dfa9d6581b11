from django.urls import path

from catalog.stock import views

urlpatterns = [
    path("products/<entity_id:id>/stock/", views.product_stock, name="product-stock"),
    path("products/<entity_id:id>/stock/drop/", views.start_drop, name="drop-start"),
    path("products/<entity_id:id>/stock/drop/end/", views.end_drop, name="drop-end"),
]
