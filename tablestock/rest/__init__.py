"""A JSON API for entities, on Django REST framework."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from tablestock.extras import require_extra

require_extra("rest")

if TYPE_CHECKING:
    from tablestock.rest.authentication import TokenAuthentication
    from tablestock.rest.errors import Problem, exception_handler
    from tablestock.rest.pagination import ListingPagination
    from tablestock.rest.serializers import EntitySerializer, StrictSerializer
    from tablestock.rest.views import JsonView
    from tablestock.rest.viewsets import EntityViewSet

__all__ = [
    "EntitySerializer",
    "EntityViewSet",
    "JsonView",
    "ListingPagination",
    "Problem",
    "StrictSerializer",
    "TokenAuthentication",
    "exception_handler",
]

_MODULES = {
    "EntitySerializer": "serializers",
    "EntityViewSet": "viewsets",
    "JsonView": "views",
    "ListingPagination": "pagination",
    "Problem": "errors",
    "StrictSerializer": "serializers",
    "TokenAuthentication": "authentication",
    "exception_handler": "errors",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    # DRF imports what its settings name while its own views are still being defined.
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
