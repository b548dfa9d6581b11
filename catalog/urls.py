from django.urls import include, path

from catalog import views
from catalog.pages import ProductPages

# The users' own pages are mounted by `accounts`, since removing a user closes their account.
urlpatterns = [
    path("", include("catalog.stock.urls")),
    path("", include("catalog.projects.urls")),
    path("products/", ProductPages().urls),
    path("products/<entity_id:id>/restore/", views.restore, name="product-restore"),
]
