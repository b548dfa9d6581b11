"""Typed entities in one DynamoDB table. Pages are in `tablestock.web`, fixtures in `.testing`.

The names in the three `__all__` lists are kept from release to release; the rest is internal.
"""

from pynamodb.expressions.condition import Condition
from pynamodb.expressions.update import Action

from tablestock.table.attributes import Amount, Field, Flag, Integer, Text, Timestamp
from tablestock.table.conflicts import retrying
from tablestock.table.connection import current_table
from tablestock.table.entity import Entity
from tablestock.table.errors import (
    AlreadyExists,
    Busy,
    Conflict,
    InUse,
    Invalid,
    NeedsUpgrade,
    NotFound,
    Refused,
    TableError,
    TooLarge,
    Unavailable,
)
from tablestock.table.keys import child_of, independent, link
from tablestock.table.paging import Listing, Page
from tablestock.table.repositories import Children, Independents, Links
from tablestock.table.transactions import Transaction, transaction

__all__ = [
    "Action",
    "AlreadyExists",
    "Amount",
    "Busy",
    "Children",
    "Condition",
    "Conflict",
    "Entity",
    "Field",
    "Flag",
    "InUse",
    "Independents",
    "Integer",
    "Invalid",
    "Links",
    "Listing",
    "NeedsUpgrade",
    "NotFound",
    "Page",
    "Refused",
    "TableError",
    "Text",
    "Timestamp",
    "TooLarge",
    "Transaction",
    "Unavailable",
    "child_of",
    "current_table",
    "independent",
    "link",
    "retrying",
    "transaction",
]
