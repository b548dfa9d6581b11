"""DRF's options that mean nothing without SQL. Ignoring one could show what it was set to hide."""

from typing import Any

from rest_framework.serializers import ModelSerializer

from tablestock.rest.pagination import ListingPagination

_HIDE = "Hide entities with scope or entity_is_visible on their Access, or override get_listing."
_INSTEAD = {
    "queryset": f"Set repository. {_HIDE}",
    "get_queryset": _HIDE,
    "filter_queryset": _HIDE,
    "filter_backends": f"Filters, ?search= and ?ordering= come from the entity's indexes. {_HIDE}",
    "lookup_field": "An entity's address is its key. A unique value is a filter of the list.",
}
_META = ("entity", "fields", "exclude", "read_only_fields", "extra_kwargs")
# These are for DRF itself, and for drf-spectacular.
_OTHERS_META = ("validators", "list_serializer_class", "ref_name")


def check_viewset(viewset: Any, base: Any) -> None:
    name = viewset.__name__
    for option, instead in _INSTEAD.items():
        if getattr(viewset, option) not in (getattr(base, option), []):
            raise TypeError(f"{name} cannot use {option}. {instead}")
    if not issubclass(viewset.pagination_class or object, ListingPagination):
        raise TypeError(f"The pagination_class of {name} must be or extend ListingPagination.")
    if not isinstance(viewset.ordering, str):
        raise TypeError(f'The ordering of {name} is one attribute, as in ordering = "-created".')
    if issubclass(viewset.serializer_class or object, ModelSerializer):
        raise TypeError(f"{name} needs an EntitySerializer in place of its ModelSerializer.")


def check_meta(serializer: Any) -> None:
    for option in dir(getattr(serializer, "Meta", None)):
        if not (option.startswith("_") or option in (*_META, *_OTHERS_META)):
            raise TypeError(f"{serializer.__name__}.Meta takes {', '.join(_META)}, not {option}.")
