"""Paying by card, through Stripe's hosted Checkout."""
