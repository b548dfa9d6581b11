from django.urls import path

from catalog import file_views

urlpatterns = [
    path("products/-/import/", file_views.import_products, name="product-import"),
    path("products/-/export/", file_views.export_products, name="product-export"),
]
