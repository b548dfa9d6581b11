import threading

import pytest

from orders.models import orders
from tablestock import Unavailable, current_table
from tablestock.table.transport.threads import MAX_THREADS, side_by_side
from tablestock.testing import count_calls
from tests.support import faults


def test_a_list_s_shards_are_all_asked_before_any_answers(wire):
    meeting = threading.Barrier(orders.entity_type.key.shards, timeout=30)

    def meet(call):
        if call.operation == "Query":
            meeting.wait()

    with wire.inject(meet), count_calls() as usage:
        assert orders.in_group("placed").first() is None
    assert usage.calls == ["Query"] * meeting.parties


def test_nested_reads_keep_their_order_on_a_bounded_number_of_threads():
    threads = set()

    def read(number):
        threads.add(threading.get_ident())
        return number

    def three(start):
        return side_by_side(*(lambda n=n: read(n) for n in range(start, start + 3)))

    groups = side_by_side(*(lambda n=n: three(n) for n in range(0, 600, 3)))
    assert [number for group in groups for number in group] == list(range(600))
    assert len(threads) <= MAX_THREADS + 1


def test_each_read_has_the_caller_s_deadline(wire):
    meeting, table = threading.Barrier(2, timeout=30), current_table()

    def read():
        meeting.wait()
        table.call("DescribeTable", TableName=table.name)

    with table.deadline(0.5):
        side_by_side(read, read)
    assert [call.patience for call in wire.calls[-2:]] == [0.5, 0.5]


def test_the_reason_for_throttling_is_logged_once_and_without_the_account(wire, caplog):
    reason = {
        "reason": "IndexReadKeyRangeThroughputExceeded",
        "resource": "arn:aws:dynamodb:eu-west-1:123456789012:table/shop/index/GSI1",
    }
    reply = faults.error("ThrottlingException", throttlingReasons=[reason])
    with wire.inject(lambda call: lambda call: reply), pytest.raises(Unavailable):
        current_table().ping()
    assert caplog.messages == [
        "DynamoDB throttled GetItem: IndexReadKeyRangeThroughputExceeded on "
        "arn:aws:dynamodb:eu-west-1:***:table/shop/index/GSI1"
    ]
