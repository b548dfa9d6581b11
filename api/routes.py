"""The API's endpoints. `api.urls` loads them at the first request that needs them."""

from django.urls import URLPattern, URLResolver, include, path, re_path

from api import about, catalog, reports
from api.orders.views import OrderViewSet

endpoints: list[URLPattern | URLResolver] = [
    path("", about.RootView.as_view()),
    path("schema/", about.SchemaView.as_view()),
    path("shop/", about.ShopView.as_view()),
    path("products/<entity_id:parent_id>/movements/", catalog.MovementViewSet.urls()),
    path("products/", catalog.ProductViewSet.urls()),
    path("projects/", catalog.ProjectViewSet.urls()),
    path("users/<entity_id:parent_id>/games/", catalog.GameViewSet.urls()),
    path("users/<entity_id:parent_id>/memberships/", catalog.MembershipViewSet.urls()),
    path("users/", catalog.UserViewSet.urls()),
    path("orders/", OrderViewSet.urls()),
    path("reports/sales/", reports.SalesView.as_view()),
    re_path(r"^", about.not_found),
]

urlpatterns = [path("api/", include(endpoints))]
