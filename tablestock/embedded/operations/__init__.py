"""One function for each DynamoDB operation, from a decoded request to its reply.

Each checks and parses what it can before it opens its transaction, to hold the lock briefly.
"""

from collections.abc import Callable

from tablestock.embedded.database import Access
from tablestock.embedded.operations import gets, pages, tables, transactions, writes
from tablestock.embedded.wire import Json

OPERATIONS: dict[str, Callable[[object, Access], Json]] = {
    "CreateTable": tables.create_table,
    "DescribeTable": tables.describe_table,
    "UpdateTable": tables.update_table,
    "DeleteTable": tables.delete_table,
    "ListTables": tables.list_tables,
    "UpdateTimeToLive": tables.update_time_to_live,
    "DescribeTimeToLive": tables.describe_time_to_live,
    "GetItem": gets.get_item,
    "BatchGetItem": gets.batch_get_item,
    "TransactGetItems": gets.transact_get_items,
    "Query": pages.query,
    "Scan": pages.scan,
    "PutItem": writes.put_item,
    "UpdateItem": writes.update_item,
    "DeleteItem": writes.delete_item,
    "BatchWriteItem": writes.batch_write_item,
    "TransactWriteItems": transactions.transact_write_items,
}
