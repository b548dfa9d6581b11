"""PynamoDB attributes whose types are true for any row, and which know their own limits."""

from tablestock.table.attributes.field import Field
from tablestock.table.attributes.moments import Date, Timestamp
from tablestock.table.attributes.numbers import Amount, Flag, Integer, number_text
from tablestock.table.attributes.reference import Reference
from tablestock.table.attributes.text import Choice, Email, Text, TextList

__all__ = [
    "Amount",
    "Choice",
    "Date",
    "Email",
    "Field",
    "Flag",
    "Integer",
    "Reference",
    "Text",
    "TextList",
    "Timestamp",
    "number_text",
]
