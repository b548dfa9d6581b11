"""PynamoDB attributes whose types are true for any row, and which know their own limits."""

from tablestock.table.schema.fields.field import Field
from tablestock.table.schema.fields.moments import Date, Timestamp
from tablestock.table.schema.fields.numbers import Amount, Flag, Integer, number_text
from tablestock.table.schema.fields.reference import Reference
from tablestock.table.schema.fields.text import Choice, Email, Text, TextList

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
