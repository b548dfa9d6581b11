"""PynamoDB attributes whose types are true for any row, and which know their own limits."""

from tablestock.table.schema.fields.documents import (
    AnyValue,
    Binary,
    BinarySet,
    List,
    Map,
    NumberSet,
    TextSet,
)
from tablestock.table.schema.fields.field import Field, is_secret
from tablestock.table.schema.fields.moments import Date, Timestamp
from tablestock.table.schema.fields.numbers import Amount, Flag, Float, Integer, Number, number_text
from tablestock.table.schema.fields.reference import Reference
from tablestock.table.schema.fields.text import Choice, Email, Text, TextList

__all__ = [
    "Amount",
    "AnyValue",
    "Binary",
    "BinarySet",
    "Choice",
    "Date",
    "Email",
    "Field",
    "Flag",
    "Float",
    "Integer",
    "List",
    "Map",
    "Number",
    "NumberSet",
    "Reference",
    "Text",
    "TextList",
    "TextSet",
    "Timestamp",
    "is_secret",
    "number_text",
]
