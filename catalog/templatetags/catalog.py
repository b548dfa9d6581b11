from django import template
from django.utils.text import capfirst

from catalog.money import money

register = template.Library()
register.filter(money)


@register.filter
def label(name: str) -> str:
    return capfirst(name.replace("_", " "))
