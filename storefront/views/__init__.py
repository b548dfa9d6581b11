"""The storefront, pictures and the settings page."""
