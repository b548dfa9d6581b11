import base64

import pytest

from catalog.models import Project, projects
from tablestock import Binary, Entity, Integer, Misconfigured
from tablestock.table.reading.streams import from_stream
from tablestock.table.schema.foreign import Table
from tests.support.rows import all_rows


def record(table, old=None, new=None, view="NEW_AND_OLD_IMAGES"):
    images = {name: row for name, row in (("OldImage", old), ("NewImage", new)) if row}
    return {
        "eventSourceARN": f"arn:aws:dynamodb:eu-west-1:123456789012:table/{table}/stream/2026",
        "dynamodb": {"StreamViewType": view, **images},
    }


def test_an_event_gives_old_and_new_entities_of_any_table_and_no_other_rows():
    class Reading(Entity):
        key = Table("Readings", pk="at", types={"at": "N"}).keyed()
        at, raw = Integer(), Binary()

    first = projects.create(Project(id="p", name="First"))
    created = all_rows()
    second = projects.update(first, name="Second")
    reading = {"at": {"N": "5"}, "raw": {"B": base64.b64encode(b"\xff").decode()}}
    records = [
        *(record("tablestock", new=row) for row in created),
        record("tablestock", first._item, second._item),
        record("tablestock", second._item),
        record("Undeclared", new=reading),
        record("Readings", new=reading),
    ]
    *ours, (_, theirs) = from_stream({"Records": records})
    names = [(old and old.name, new and new.name) for old, new in ours]
    assert names == [(None, "First"), ("First", "Second"), ("Second", None)]
    assert (theirs.at, theirs.raw) == (5, b"\xff")


def test_a_stream_that_lacks_one_of_the_images_is_refused():
    with pytest.raises(Misconfigured, match="NEW_AND_OLD_IMAGES"):
        from_stream({"Records": [record("tablestock", view="NEW_IMAGE")]})
