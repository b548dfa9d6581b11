"""Pages for the cart, the checkout, orders and the order desk."""
