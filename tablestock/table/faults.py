"""Sorts DynamoDB's refusals into those worth another try and those that end a call."""

import re

from tablestock.table.errors import (
    Invalid,
    Misconfigured,
    TableError,
    TableMissing,
    TooLarge,
    Unavailable,
)
from tablestock.table.transport.protocol import Json, Reply

EXPIRED = {"ExpiredToken", "ExpiredTokenException"}
_HELD = {"TransactionConflict", "TransactionConflictException"}
_THROTTLED = {
    "ThrottlingException",
    "ThrottlingError",
    "ProvisionedThroughputExceeded",
    "ProvisionedThroughputExceededException",
    "RequestLimitExceeded",
    "ReplicatedWriteConflictException",
    "LimitExceededException",
}
_TIMED_OUT = {"RequestTimeout", "RequestTimeoutException"}
_BAD_REQUEST = {"ValidationException", "ValidationError", "SerializationException"}


class Transient(TableError):
    """Worth another try. With `in_doubt`, this try may have been carried out all the same."""

    def __init__(self, cause: str, *, in_doubt: bool = False) -> None:
        super().__init__(cause)
        self.in_doubt = in_doubt


class RowHeld(Transient):
    """The write met a transaction on one of its rows."""


class InProgress(Transient):
    """An earlier try of the same transaction has not ended."""


class Expired(Transient):
    """Worth one more try, with credentials fetched anew."""

    def __init__(self, code: str) -> None:
        super().__init__("the credentials expired")
        self.code = code


class ConditionFailed(TableError):
    """`rows` maps the position of each refused write to the row as it is stored now."""

    def __init__(self, rows: dict[int, Json | None], *, in_doubt: bool) -> None:
        super().__init__("A row was not in the expected state.")
        self.rows = rows
        # An earlier try of the same call may be what changed the rows.
        self.in_doubt = in_doubt


class Rejected(Misconfigured):
    """An answer that no retry will change, such as a missing permission."""

    def __init__(self, operation: str, code: str, *, in_doubt: bool) -> None:
        super().__init__(
            f"DynamoDB refused {operation} with {code}. "
            "Check the credentials, the endpoint and the IAM policy."
        )
        self.code = code
        self.in_doubt = in_doubt


def unavailable(table: str, cause: str) -> Unavailable:
    return Unavailable(f"The table “{table}” is unavailable ({cause}). It is safe to try again.")


def redacted(text: str) -> str:
    """Messages reach public pages, and AWS puts the account's ID in host names and ARNs."""
    return re.sub(r"(?<!\d)\d{12}(?!\d)", "***", text)


def error_code(reply: Reply) -> str:
    return str(reply.body.get("__type", "")).rpartition("#")[2]


def throttling_reasons(reply: Reply) -> list[str]:
    """They tell a hot key from a quota, and a table from an index."""
    # The field's name begins differently in different errors.
    reasons = reply.body.get("throttlingReasons") or reply.body.get("ThrottlingReasons") or ()
    named = [f"{it.get('reason')} on {it.get('resource')}" for it in reasons]
    parts = reply.body.get("CancellationReasons") or ()
    named += [it.get("Message") or it["Code"] for it in parts if it.get("Code") in _THROTTLED]
    fallback = [code] if (code := error_code(reply)) in _THROTTLED else []
    return [redacted(reason) for reason in dict.fromkeys(named or fallback)]


def interpret(reply: Reply, operation: str, table: str, in_doubt: bool) -> TableError:
    """`in_doubt` says whether an earlier try of the call may have been carried out."""
    code, reasons = error_code(reply), reply.body.get("CancellationReasons") or []
    if code == "ConditionalCheckFailedException":
        return ConditionFailed({0: reply.body.get("Item")}, in_doubt=in_doubt)
    # A busy row's condition was not judged, so the other reasons are not the whole story.
    if passing := _passing(reply.status, code, {code, *(each.get("Code") for each in reasons)}):
        return passing
    if rows := {
        position: reason.get("Item")
        for position, reason in enumerate(reasons)
        if reason.get("Code") == "ConditionalCheckFailed"
    }:
        return ConditionFailed(rows, in_doubt=in_doubt)
    message = reply.body.get("message") or reply.body.get("Message") or ""
    if code == "ResourceNotFoundException":
        if "index" in message.lower():
            return _other_schema(table, redacted(message))
        return TableMissing(f"The table “{table}” does not exist. Run the command create_table.")
    if reasons or code in _BAD_REQUEST:
        detail = next((reason["Message"] for reason in reasons if reason.get("Message")), message)
        return _bad_request(operation, table, redacted(detail))
    if reply.status == 413:
        return TooLarge(f"DynamoDB refused {operation}: the request is too large.")
    rejected = Rejected(operation, code or str(reply.status), in_doubt=in_doubt)
    # AWS's own text names the account and the role, so it is for tracebacks only.
    rejected.add_note(message)
    return rejected


def _passing(status: int, code: str, codes: set[str]) -> Transient | None:
    if held := _HELD & codes:
        return RowHeld(f"DynamoDB is busy: {min(held)}")
    if (throttled := _THROTTLED & codes) or status == 429:
        return Transient(f"DynamoDB is busy: {min(throttled, default='too many requests')}")
    if code == "TransactionInProgressException":
        return InProgress(f"DynamoDB answered {code}", in_doubt=True)
    if status >= 500 or status == 408 or code in _TIMED_OUT:
        return Transient(f"DynamoDB answered {code or status}", in_doubt=True)
    return Expired(code) if code in EXPIRED else None


def _bad_request(operation: str, table: str, detail: str) -> TableError:
    if "backfilling" in detail.lower():
        # That takes minutes or hours, so no retry within the deadline would help.
        return unavailable(table, "its index is still being built")
    if re.search("schema|specified index|Invalid index", detail, re.IGNORECASE):
        return _other_schema(table, detail)
    kind = TooLarge if re.search(r"\b(4|16) ?MB", detail) else Invalid
    return kind(f"DynamoDB refused {operation}: {detail}")


def _other_schema(table: str, detail: str) -> Misconfigured:
    return Misconfigured(
        f"The table “{table}” has other keys or indexes than expected ({detail}). "
        "The command create_table lists the differences."
    )
