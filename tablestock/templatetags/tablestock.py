"""Filters for entity pages: `{% load tablestock %}`."""

from django import template
from django.utils.text import Truncator

from tablestock.web.display import Nested
from tablestock.web.links import url_for

register = template.Library()
register.filter(url_for)


@register.filter
def shown(value: object) -> object:
    """An attribute's value for reading."""
    if isinstance(value, bool):
        return "Yes" if value else "No"
    return "—" if value is None or value == "" else value


@register.filter
def in_a_cell(value: object) -> object:
    """As `shown`, but short enough for a list."""
    if isinstance(value, Nested):
        return Truncator(value.summary).chars(80)
    return Truncator(value).chars(250) if isinstance(value, str) and value else shown(value)
