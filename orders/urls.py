from django.urls import path

from orders.views import cart, checkout, desk, handling

urlpatterns = [
    path("cart/", cart.show, name="cart"),
    path("cart/add/", cart.add, name="cart-add"),
    path("cart/update/", cart.update, name="cart-update"),
    path("cart/<entity_id:id>/remove/", cart.remove, name="cart-remove"),
    path("checkout/", checkout.checkout, name="checkout"),
    path("orders/", handling.order_list, name="order-list"),
    path("orders/<entity_id:id>/", handling.order_detail, name="order-detail"),
    path("orders/<entity_id:id>/cancel/", handling.cancel, name="order-cancel"),
    path("orders/<entity_id:id>/ship/", handling.ship, name="order-ship"),
    path("queue/", desk.queue, name="queue"),
    path("queue/-/ship/", desk.ship_many, name="queue-ship"),
    path("queue/-/slips/", desk.slips, name="queue-slips"),
    path("queue/<slug:status>/", desk.queue, name="queue-status"),
]
