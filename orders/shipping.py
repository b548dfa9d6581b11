from orders.operations import ship_orders as ship_orders
