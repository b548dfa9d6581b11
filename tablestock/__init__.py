"""Typed entities in one DynamoDB table.

The names in `__all__`, here and in the direct subpackages, are kept from release to release.
The rest is internal.
"""

from pynamodb.expressions.condition import Condition
from pynamodb.expressions.update import Action

from tablestock.table.errors import (
    AlreadyExists,
    Busy,
    Conflict,
    InUse,
    Invalid,
    Misconfigured,
    NeedsUpgrade,
    NotFound,
    Refused,
    TableError,
    TooLarge,
    Unavailable,
)
from tablestock.table.reading.lookups import scan
from tablestock.table.reading.paging import Listing, Page
from tablestock.table.reading.streams import from_stream
from tablestock.table.repositories import (
    Children,
    Independents,
    Links,
    Repository,
    Rows,
    repository_for,
)
from tablestock.table.schema.declarations import rule
from tablestock.table.schema.entities import Entity
from tablestock.table.schema.fields import (
    Amount,
    AnyValue,
    Binary,
    BinarySet,
    Choice,
    Date,
    Email,
    Field,
    Flag,
    Float,
    Integer,
    List,
    Map,
    Number,
    NumberSet,
    Reference,
    Text,
    TextList,
    TextSet,
    Timestamp,
)
from tablestock.table.schema.foreign import Table
from tablestock.table.schema.indexes import counted, searchable, sorted_by, unique
from tablestock.table.schema.indexes.folding import plain_words
from tablestock.table.schema.keys import child_of, independent, link
from tablestock.table.schema.plain_json import as_json, from_json
from tablestock.table.schema.tables import GlobalIndex, LocalIndex
from tablestock.table.transport.conflicts import retrying
from tablestock.table.transport.connection import current_table
from tablestock.table.transport.threads import side_by_side

# It registers the upgrade that an embedded table gets by itself.
from tablestock.table.upgrading import running as _running  # noqa: F401
from tablestock.table.upgrading.entities import missing_entries
from tablestock.table.upgrading.record import check_table, is_upgraded
from tablestock.table.upgrading.steps import Upgrade, upgrade_step
from tablestock.table.writing.bulk import write_each
from tablestock.table.writing.transactions import (
    Transaction,
    on_write,
    outside_transaction,
    transaction,
)

__all__ = [
    "Action",
    "AlreadyExists",
    "Amount",
    "AnyValue",
    "Binary",
    "BinarySet",
    "Busy",
    "Children",
    "Choice",
    "Condition",
    "Conflict",
    "Date",
    "Email",
    "Entity",
    "Field",
    "Flag",
    "Float",
    "GlobalIndex",
    "InUse",
    "Independents",
    "Integer",
    "Invalid",
    "Links",
    "List",
    "Listing",
    "LocalIndex",
    "Map",
    "Misconfigured",
    "NeedsUpgrade",
    "NotFound",
    "Number",
    "NumberSet",
    "Page",
    "Reference",
    "Refused",
    "Repository",
    "Rows",
    "Table",
    "TableError",
    "Text",
    "TextList",
    "TextSet",
    "Timestamp",
    "TooLarge",
    "Transaction",
    "Unavailable",
    "Upgrade",
    "as_json",
    "check_table",
    "child_of",
    "counted",
    "current_table",
    "from_json",
    "from_stream",
    "independent",
    "is_upgraded",
    "link",
    "missing_entries",
    "on_write",
    "outside_transaction",
    "plain_words",
    "repository_for",
    "retrying",
    "rule",
    "scan",
    "searchable",
    "side_by_side",
    "sorted_by",
    "transaction",
    "unique",
    "upgrade_step",
    "write_each",
]
