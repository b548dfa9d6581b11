"""Settings of Django REST framework and drf-spectacular, which read them when first used."""

from typing import Any

REST_FRAMEWORK: dict[str, Any] = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["api.guards.ThrottledTokens"],
    "DEFAULT_PERMISSION_CLASSES": ["api.guards.ShopIsOpen"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
}
SPECTACULAR_SETTINGS: dict[str, Any] = {
    "TITLE": "The shop's API",
    "VERSION": "1",
    "COMPONENT_SPLIT_REQUEST": True,
    "SCHEMA_PATH_PREFIX": "/api/",
    # Choices stay with their fields.
    "POSTPROCESSING_HOOKS": [],
}
