from django.urls import path

from reports import views

urlpatterns = [
    path("reports/", views.report, name="reports"),
    path("reports/stock/", views.low_stock, name="low-stock"),
    path("products/-/export/", views.export_products, name="product-export"),
    path("queue/-/export/", views.export_orders, name="order-export"),
]
