"""A process that orders until something stops it: `writer.py FILE NAME [HARDSHIP]`.

It prints each order that was acknowledged, then the StorageError, if one ends it.
"""

import itertools
import os
import sys
import time
from pathlib import Path

from tablestock.embedded import Engine, StorageError
from tablestock.embedded.store import Store
from tests.support.wire import Wire, action, item, values

NOBODY = 65534


def order(wire, name):
    wire.transact(
        action("Put", item("order", name, GSI1="orders", note="x" * 3000)),
        action("Update", item(), UpdateExpression="ADD sold :one", **values(one=1)),
    )


def stall_between_two_writes():
    replace, calls = Store.replace, itertools.count(1)

    def stalling(*arguments):
        moves = replace(*arguments)
        if next(calls) == 7:
            print("stalled", flush=True)
            time.sleep(60)
        return moves

    Store.replace = stalling


def limit_file_size():
    import resource

    resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))


def give_up_root():
    # Permissions do not bind root.
    if os.geteuid() == 0:
        os.setgid(NOBODY)
        os.setuid(NOBODY)


def main(path, name, hardship=None):
    # First, since the user that it may become might be unable to read Python's own files.
    wire = Wire(Engine(Path(path)))
    if hardship:
        globals()[hardship]()
    try:
        for number in range(20_000):
            order(wire, f"{name}-{number}")
            print(f"{name}-{number}", flush=True)
    except StorageError as error:
        print(error)


if __name__ == "__main__":
    main(*sys.argv[1:])
