"""The forms of the cart, the checkout and the order desk."""
