from django.urls import path

from catalog.views import products, projects, stock

# The users' own pages are mounted by `accounts`, since removing a user closes their account.
urlpatterns = [
    path("products/<entity_id:id>/stock/", stock.product_stock, name="product-stock"),
    path("products/<entity_id:id>/stock/drop/", stock.start_drop, name="drop-start"),
    path("products/<entity_id:id>/stock/drop/end/", stock.end_drop, name="drop-end"),
    path("products/<entity_id:id>/stock/counting/", stock.counting, name="product-counting"),
    path("products/<entity_id:id>/variants/", products.variants, name="product-variants"),
    path("products/<entity_id:id>/variants/order/", products.order_variants, name="variants-order"),
    path("products/<entity_id:id>/restore/", products.restore, name="product-restore"),
    path("products/", products.ProductPages().urls),
    path("projects/<entity_id:id>/join/", projects.add_member, name="project-join"),
    path("projects/<entity_id:id>/leave/", projects.remove_member, name="project-leave"),
    path("projects/", projects.ProjectPages().urls),
    path("users/<entity_id:parent_id>/games/", projects.GamePages().urls),
    path("users/<entity_id:parent_id>/memberships/", projects.MembershipPages().urls),
]
