from django.urls import path

from catalog.models.shop import SHOP_ID
from storefront.views import home, pictures, settings

urlpatterns = [
    path("", home.home, name="home"),
    path("categories/", home.categories, name="categories"),
    path("settings/", settings.SettingsPages().view_of("edit"), {"id": SHOP_ID}, name="settings"),
    path("products/<entity_id:id>/picture/", pictures.product_picture, name="product-picture"),
    path("pictures/<entity_id:id>/<slug:name>.webp", pictures.picture, name="picture"),
    path("logo/<slug:name>.webp", pictures.logo, name="logo"),
]
