"""Sorts botocore's errors into those worth another try and those that end a call."""

from typing import Any

from botocore import exceptions as boto

from tablestock.table.entity import Item
from tablestock.table.errors import Invalid, Misconfigured, TableError, TableMissing, TooLarge

_BUSY = {
    "ThrottlingException",
    "ThrottlingError",
    "ProvisionedThroughputExceeded",
    "ProvisionedThroughputExceededException",
    "RequestLimitExceeded",
    "TransactionConflict",
    "TransactionConflictException",
    "ReplicatedWriteConflictException",
    "LimitExceededException",
}
_BAD_REQUEST = {"ValidationException", "ValidationError", "SerializationException"}


class Transient(TableError):
    """Worth another try. With `in_doubt`, this try may have been carried out all the same."""

    def __init__(self, cause: str, *, in_doubt: bool = False) -> None:
        super().__init__(cause)
        self.in_doubt = in_doubt


class ConditionFailed(TableError):
    """`rows` maps the position of each refused write to the row as it is stored now."""

    def __init__(self, rows: dict[int, Item | None], *, in_doubt: bool) -> None:
        super().__init__("A row was not in the expected state.")
        self.rows = rows
        # An earlier try of the same call may be what changed the rows.
        self.in_doubt = in_doubt


class Rejected(Misconfigured):
    """An answer that no retry will change, such as a missing permission."""

    def __init__(self, operation: str, code: str) -> None:
        # AWS's own text names the account and the role, so it stays in the cause.
        super().__init__(
            f"DynamoDB refused {operation} with {code}. "
            "Check the credentials, the endpoint and the IAM policy."
        )
        self.code = code


def interpret(error: Exception, operation: str, table: str, in_doubt: bool) -> TableError:
    if isinstance(error, boto.ClientError):
        return _answer(error.response, operation, table, in_doubt)
    if isinstance(error, boto.ConnectionError):
        endpoint = error.kwargs.get("endpoint_url") or "the endpoint"
        return Transient(f"could not connect to {endpoint}", in_doubt=True)
    if isinstance(error, boto.HTTPClientError | boto.ChecksumError):
        return Transient("no reply came from the endpoint", in_doubt=True)
    return Misconfigured(f"DynamoDB cannot be used: {str(error).rstrip('.')}.")


def _answer(reply: dict[str, Any], operation: str, table: str, in_doubt: bool) -> TableError:
    code, message = reply["Error"].get("Code", ""), reply["Error"].get("Message", "")
    reasons = reply.get("CancellationReasons") or []
    if code == "ConditionalCheckFailedException":
        return ConditionFailed({0: reply.get("Item")}, in_doubt=in_doubt)
    # A busy row's condition was not judged, so the other reasons are not the whole story.
    if busy := _BUSY & {code, *(reason.get("Code") for reason in reasons)}:
        return Transient(f"DynamoDB is busy: {min(busy)}")
    if rows := {
        position: reason.get("Item")
        for position, reason in enumerate(reasons)
        if reason.get("Code") == "ConditionalCheckFailed"
    }:
        return ConditionFailed(rows, in_doubt=in_doubt)
    status = reply.get("ResponseMetadata", {}).get("HTTPStatusCode", 0)
    if status >= 500 or code == "TransactionInProgressException":
        return Transient(f"DynamoDB answered {code or status}", in_doubt=True)
    if code == "ResourceNotFoundException" and "index" not in message.lower():
        return TableMissing(f"The table “{table}” does not exist. Run the command create_table.")
    if reasons or code in _BAD_REQUEST | {"ResourceNotFoundException"}:
        detail = next((reason["Message"] for reason in reasons if reason.get("Message")), message)
        if "schema" in detail.lower() or "specified index" in detail or "Invalid index" in detail:
            return Misconfigured(
                f"The table “{table}” has other keys or indexes than expected ({detail}). "
                "The command create_table lists the differences."
            )
        kind = TooLarge if "4 MB" in detail else Invalid
        return kind(f"DynamoDB refused {operation}: {detail}")
    return Rejected(operation, code)
