"""What the engine raises, and the errors that it answers with."""

from typing import Any


class StorageError(Exception):
    """The file cannot be used. The message names it, the cause and the remedy."""


class RequestError(Exception):
    """A request that DynamoDB would answer with status 400."""

    def __init__(self, code: str, message: str, **details: Any) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.details = details

    def reply(self) -> dict[str, Any]:
        # The service model spells the member with a capital for the transaction errors only.
        capital = self.code.startswith(("Transaction", "Idempotent"))
        return {
            "__type": f"com.amazonaws.dynamodb.v20120810#{self.code}",
            "Message" if capital else "message": self.message,
            **self.details,
        }


class BadRequest(RequestError):
    def __init__(self, message: str) -> None:
        super().__init__("ValidationException", message)


class Unsupported(BadRequest):
    """Valid on DynamoDB, perhaps, but outside what this engine does."""

    def __init__(self, what: str) -> None:
        super().__init__(f"The embedded engine does not support {what}")


class Locked(RequestError):
    def __init__(self) -> None:
        super().__init__(
            "ThrottlingException",
            "Other writers held the embedded table for too long. Nothing was written; try again.",
        )


class DamagedRow(Exception):
    """A stored row is no longer what was written."""
