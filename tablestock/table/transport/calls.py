"""One request, sent again while it fails for a passing reason and the deadline allows."""

import logging
import secrets
from collections.abc import Callable, Sequence

from tablestock.table.errors import Busy
from tablestock.table.faults import (
    ConditionFailed,
    Expired,
    InProgress,
    Rejected,
    RowHeld,
    Transient,
    interpret,
    throttling_reasons,
    unavailable,
)
from tablestock.table.settings import TableSettings
from tablestock.table.transport import retries, usage
from tablestock.table.transport.protocol import Json, Transport, tables_of
from tablestock.table.transport.row_locks import Turn

logger = logging.getLogger("tablestock")

# A stalled try must leave time for another within the deadline.
LONGEST_TRY = 3.0
# AWS asks for this long after a transaction's first try, once it has said "in progress".
IN_PROGRESS_SECONDS = 5.0

_HELD = "another transaction holds one of the rows"


class Call:
    """`turn` is its place among this process's other writes, where writes can meet."""

    def __init__(
        self,
        transport: Transport,
        settings: TableSettings,
        operation: str,
        request: Json,
        turn: Turn | None,
    ) -> None:
        self._transport = transport
        self._settings = settings
        self._operation = operation
        self._request = request
        self._turn = turn
        # Whether an earlier try may have been carried out.
        self._in_doubt = False
        self._renewed = False
        self._throttled_by: list[str] = []

    @property
    def _table(self) -> str:
        return "” or “".join(tables_of(self._request)) or self._settings.table

    def run(self, *, wait: bool, resend: Json, checks: Sequence[Callable[[], object]]) -> Json:
        last, first_sent = Transient("the deadline passed"), 0.0
        try:
            for left in retries.tries(self._settings.deadline):
                end = retries.now() + left
                if not self._take_turn(left, wait=wait):
                    last = RowHeld(_HELD)
                    break
                for check in () if self._in_doubt else checks:
                    check()
                first_sent = first_sent or retries.now()
                try:
                    return self._try(resend, end - retries.now())
                except Transient as fault:
                    last = fault
                self._prepare_retry(last, wait=wait)
                if isinstance(last, InProgress):
                    retries.sleep_until(min(first_sent + IN_PROGRESS_SECONDS, end))
        finally:
            if self._turn:
                self._turn.leave()
        raise unavailable(self._table, str(last)) from last

    def _take_turn(self, left: float, *, wait: bool) -> bool:
        patient = wait or self._in_doubt
        if not self._turn or self._turn.take(left if patient else 0):
            return True
        if not patient:
            raise Busy(f"The table is busy: {_HELD}.")
        return False

    def _try(self, resend: Json, left: float) -> Json:
        if left <= 0:
            raise Transient("the deadline passed")
        usage.record(call=self._operation)
        request = self._request | resend if self._in_doubt else self._request
        reply = self._transport.send(self._operation, request, min(left, LONGEST_TRY))
        if reply.status == 200:
            usage.record(capacity=_capacity(reply.body))
            return reply.body
        if (reasons := throttling_reasons(reply)) and reasons != self._throttled_by:
            self._throttled_by = reasons
            logger.warning("DynamoDB throttled %s: %s", self._operation, "; ".join(reasons))
        fault = interpret(reply, self._operation, self._table, self._in_doubt)
        usage.record(conflicts=isinstance(fault, ConditionFailed))
        raise fault

    def _prepare_retry(self, fault: Transient, *, wait: bool) -> None:
        self._in_doubt |= fault.in_doubt
        if isinstance(fault, Expired):
            if self._renewed:
                raise Rejected(self._operation, fault.code, in_doubt=self._in_doubt) from fault
            self._renewed = True
        if isinstance(fault, RowHeld) and not (wait or self._in_doubt):
            raise Busy(f"The table is busy: {_HELD}.") from fault
        if fault.in_doubt and self._turn:
            # After a refusal it keeps its turn, since those behind would be refused as well.
            # A broken connection says no such thing about theirs.
            self._turn.leave()
        if not self._in_doubt and "ClientRequestToken" in self._request:
            # AWS documents the replay of a token only for a call that succeeded.
            self._request = self._request | {"ClientRequestToken": secrets.token_hex(12)}


def _capacity(reply: Json) -> float:
    consumed = reply.get("ConsumedCapacity") or []
    parts = consumed if isinstance(consumed, list) else [consumed]
    return float(sum(part.get("CapacityUnits", 0) for part in parts))
