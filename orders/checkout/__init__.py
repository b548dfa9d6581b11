"""Between the cart and the order: what a page offers, and when its form places the order."""
