"""One library's side of the `cpu` measure: `cpu_sides.py LIBRARY URL`.

For each line "JOB COUNT" on standard input it prints the CPU seconds of one such job.
"""

import os
import sys
import time
from operator import attrgetter

TABLE = "tablestock"
PAGE = 100
NAMES = "name", "sku", "category", "description", "price", "quantity", "sold", "on_sale", "added"
every_attribute = attrgetter(*NAMES)


def tablestock(url):
    from tablestock import (
        Amount,
        Children,
        Entity,
        Flag,
        Integer,
        Text,
        Timestamp,
        child_of,
        independent,
    )
    from tablestock.table.settings import TableSettings
    from tablestock.table.transport.connection import configure

    class Shelf(Entity):
        key = independent("SHELF")

    class Ware(Entity):
        key = child_of(Shelf, "WARE")
        name, sku, category, description = Text(), Text(), Text(), Text()
        price, quantity, sold, on_sale, added = Amount(), Integer(), Integer(), Flag(), Timestamp()

    configure(TableSettings("aws", TABLE))
    wares = Children(Ware)
    read = wares.get("1", "0")
    return {
        "page": lambda: wares.of("1").page(size=PAGE).items,
        "get": lambda: [wares.get("1", "0")],
        "update": lambda: [wares.update(read, name="Chai")],
    }


def pynamodb(url):
    from pynamodb import attributes as a
    from pynamodb.models import Model

    class Ware(Model):
        class Meta:
            table_name, host, region = TABLE, url, "us-east-1"

        PK, SK = a.UnicodeAttribute(hash_key=True), a.UnicodeAttribute(range_key=True)
        name, sku, category, description = (a.UnicodeAttribute() for _ in range(4))
        price, quantity, sold = (a.NumberAttribute() for _ in range(3))
        on_sale, added = a.BooleanAttribute(), a.UnicodeAttribute()
        version = a.VersionAttribute()

    def update():
        read.update([Ware.name.set("Chai")])
        return [read]

    read = Ware.get("SHELF#1", "WARE#0")
    return {
        "page": lambda: list(Ware.query("SHELF#1", limit=PAGE, consistent_read=True)),
        "get": lambda: [Ware.get("SHELF#1", "WARE#0", consistent_read=True)],
        "update": update,
    }


def pydynox(url):
    from pydynox import DynamoDBClient, Model, ModelConfig
    from pydynox import attributes as a

    client = DynamoDBClient("us-east-1", "testing", "testing", endpoint_url=url)

    class Ware(Model):
        model_config = ModelConfig(table=TABLE, client=client)
        PK, SK = a.StringAttribute(partition_key=True), a.StringAttribute(sort_key=True)
        name, sku, category, description = (a.StringAttribute() for _ in range(4))
        price, quantity, sold, version = (a.NumberAttribute() for _ in range(4))
        on_sale, added = a.BooleanAttribute(), a.DatetimeAttribute()

    return {"page": lambda: list(Ware.sync_query("SHELF#1", limit=PAGE, consistent_read=True))}


def main(library, url):
    os.environ |= {"AWS_ENDPOINT_URL_DYNAMODB": url, "AWS_DEFAULT_REGION": "us-east-1"}
    jobs = {side.__name__: side for side in (tablestock, pynamodb, pydynox)}[library](url)
    for line in sys.stdin:
        job, count = line.split()
        started = time.process_time()
        for _ in range(int(count)):
            values = [every_attribute(entity) for entity in jobs[job]()]
        seconds = (time.process_time() - started) / int(count)
        if len(values) != (PAGE if job == "page" else 1) or not all(map(all, values)):
            sys.exit(f"{library} did not read what was sent for {job}.")
        print(seconds, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
