"""Two tenants' issues: `python tracker.py FOLDER OTHERS`. The second tenant has OTHERS of them.

A process of its own, since a declared type is recorded in every table that its process opens.
For each number on stdin it runs that many of the first tenant's searches, and prints JSON.
"""

import json
import sys
import time
from pathlib import Path

from benchmarks.support import bulk
from tablestock import Entity, Independents, Text, independent, searchable
from tablestock.table.settings import TableSettings
from tablestock.table.transport.connection import using
from tablestock.table.transport.usage import count_calls


class Issue(Entity):
    key = independent("ISSUE")
    org: Text = Text(required=True)
    title: Text = Text()

    words = searchable("title", within="org")


issues = Independents(Issue)


def fill(others):
    for number in range(100):
        title = "Printer jam" if number < 20 else "Printer toner"
        issues.create(Issue(id=f"ours-{number}", org="small", title=title))
    # Every one of them would match.
    theirs = (Issue(id=str(n), org="large", title="Printer jam") for n in range(others))
    bulk.add_with_entries(Issue, (issue.as_item() for issue in theirs))


def search(count):
    started = time.perf_counter()
    for _ in range(count):
        with count_calls() as usage:
            page = issues.through(Issue.words, "small", "printer jam").page()
    return {
        "seconds": (time.perf_counter() - started) / count,
        "found": [issue.org for issue in page],
        "cost": f"{len(usage.calls)} calls and {usage.capacity:g} read units",
        "beside": len(issues.through(Issue.words, "large", "printer jam").page().items),
    }


if __name__ == "__main__":
    with using(TableSettings(data_dir=Path(sys.argv[1]))) as table:
        table.create()
        fill(int(sys.argv[2]))
        for line in sys.stdin:
            print(json.dumps(search(int(line))), flush=True)
