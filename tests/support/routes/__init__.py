"""Every route of the site, with a sample address and who may use it.

Each module here has `RULES`, and `add_samples()` if its addresses need rows.
"""

from importlib import import_module
from pkgutil import iter_modules

from django.urls import URLResolver, get_resolver, reverse

_AREAS = [
    import_module(f"{__name__}.{module.name}")
    for module in iter_modules(__path__)
    if module.name != "people"
]
RULES = {name: rule for area in _AREAS for name, rule in area.RULES.items()}


def add_route_samples():
    for area in _AREAS:
        if hasattr(area, "add_samples"):
            area.add_samples()


def address(name):
    return reverse(name, args=RULES[name][0])


def route_names(resolver=None):
    for entry in (resolver or get_resolver()).url_patterns:
        yield from route_names(entry) if isinstance(entry, URLResolver) else [entry.name]
