"""Expressions, parsed and evaluated by moto. No other part of the engine imports it.

moto's own request handlers parse each expression two to four times, with the values baked in,
and wrap each item in an object that is never freed. So the engine drives the parsers, validators
and operators beneath those handlers: an expression is parsed once for each spelling, and the
values are supplied when it runs.
"""

from tablestock.embedded.expressions.request import Expressions

__all__ = ["Expressions"]
