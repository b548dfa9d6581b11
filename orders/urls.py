from django.urls import path

from orders.views import cart, checkout, desk, handling, order

urlpatterns = [
    path("cart/", cart.show, name="cart"),
    path("cart/add/", cart.add, name="cart-add"),
    path("cart/update/", cart.update, name="cart-update"),
    path("cart/<entity_id:id>/remove/", cart.remove, name="cart-remove"),
    path("checkout/", checkout.checkout, name="checkout"),
    path("checkout/phone/", checkout.by_phone, name="checkout-phone"),
    path("checkout/<slug:id>/", checkout.page, name="checkout-page"),
    path("orders/", order.order_list, name="order-list"),
    path("orders/<entity_id:id>/", order.detail, name="order-detail"),
    path("orders/<entity_id:id>/cancel/", order.cancel, name="order-cancel"),
    path("orders/<entity_id:id>/pay/", order.pay, name="order-pay"),
    path("orders/<entity_id:id>/receipt/", order.receipt, name="order-receipt"),
    path("orders/<entity_id:id>/ship/", handling.ship, name="order-ship"),
    path("orders/<entity_id:id>/tracking/", handling.tracking, name="order-tracking"),
    path("orders/<entity_id:id>/paid/", handling.mark_paid, name="order-paid"),
    path("orders/<entity_id:id>/paid-back/", handling.paid_back, name="order-paid-back"),
    path("orders/<entity_id:id>/note/", handling.note, name="order-note"),
    path("orders/<entity_id:id>/delivery/", handling.correct, name="order-correct"),
    path("orders/<entity_id:id>/return/", handling.take_back, name="order-return"),
    path("queue/", desk.queue, name="queue"),
    path("queue/-/ship/", desk.ship_many, name="queue-ship"),
    path("queue/-/slips/", desk.slips, name="queue-slips"),
    path("queue/<slug:status>/", desk.queue, name="queue-status"),
]
