"""Small tables in the styles that published designs use, as Workbench models."""

import base64
from decimal import Decimal

from tablestock.table.schema.fields.documents import encoded


def wire(value):
    return {"B": base64.b64encode(value).decode()} if isinstance(value, bytes) else encoded(value)


def keys(names, rows):
    def typed(name):
        kind = next((next(iter(row[name])) for row in rows if name in row), "S")
        return {"AttributeName": name, "AttributeType": kind}

    return dict(zip(("PartitionKey", "SortKey"), map(typed, names), strict=False))


def model(name, key_names, rows, indexes=(), local=()):
    """A row is its key's values and then a dict. An index is a name, keys and what it projects."""
    items = [dict(zip(key_names, row[:-1], strict=True)) | row[-1] for row in rows]
    items = [{name: wire(value) for name, value in item.items()} for item in items]

    def index(name, names, projects=None):
        projection = {"ProjectionType": "ALL" if projects is None else "KEYS_ONLY"}
        if projects:
            projection = {"ProjectionType": "INCLUDE", "NonKeyAttributes": projects}
        return {"IndexName": name, "KeyAttributes": keys(names, items), "Projection": projection}

    table = {
        "TableName": name,
        "KeyAttributes": keys(key_names, items),
        "GlobalSecondaryIndexes": [index(*each) for each in indexes],
        "LocalSecondaryIndexes": [index(*each) for each in local],
        "TableData": items,
    }
    return {"ModelName": name, "DataModel": [table]}


def reading(sensor, level, at, **more):
    return f"s#{sensor}", f"{level}#{at}", {"Level": level, "Date": at, "Keeper": "ana", **more}


def electro(entity, pk, sk, **values):
    return pk, sk, {"__edb_e__": entity, "__edb_v__": "1", **values}


def stall(market, hall, stall, trade, rent):
    return electro(
        "Stall",
        f"$fair#marketid_{market}".lower(),
        f"$floor#stall_1#hall_{hall}#stallid_{stall}".lower(),
        gsi1pk=f"$fair#trade_{trade}".lower(),
        gsi1sk=f"$stall_1#rent_{rent:06}",
        **{"marketId": market, "hall": hall, "stallId": stall, "trade": trade, "rent": rent},
    )


def ticket(number, state, **more):
    at = f"2024-03-0{number}T08:00:00Z"
    queued = {"GSI1PK": "QUEUE", "GSI1SK": at} if state == "open" else {}
    return f"TICKET#{number}", "META", {"status": state, "opened": at, **queued, **more}


PK_SK = ("PK", "SK")
# Each design, and the classes that its draft has with the rows that they claim.
DESIGNS = {
    "other separators": (
        model(
            "forum",
            ("pk", "sk"),
            [
                ("board:tea", "meta", {"topic": "Tea"}),
                ("board:jam", "meta", {"topic": "Jam"}),
                ("board:tea", "post|2024-01-02T10:00:00.120Z|p1", {"body": "One\nTwo"}),
                ("board:jam", "post|2024-01-03T11:30:00.000Z|p2", {"body": "", "pinned": False}),
                ("member:kim", "2024-01-02T10:00:00Z", {"seen": "tea"}),
                ("member:kim", "2024-01-04T09:00:00Z", {"seen": "jam"}),
            ],
        ),
        {"Board": 2, "BoardPost": 2, "MemberEntry": 2},
    ),
    "hyphens and suffixes": (
        model(
            "club",
            PK_SK,
            [
                ("u#1", "info", {"name": "Kim"}),
                ("u#2", "info", {"name": "Lee"}),
                ("u#1#follower", "u#2", {}),
                ("u#2#follower", "u#1", {}),
                ("u#1#post", "draft-77", {"body": "Soon"}),
                ("u#1#post", "draft-9b1-x", {"body": "Later"}),
            ],
        ),
        {"User": 2, "UserFollower": 2, "UserPost": 2},
    ),
    "nested labels": (
        model(
            "shop",
            PK_SK,
            [
                ("USER#kim", "#PROFILE#kim", {"email": "kim@example.com"}),
                ("USER#lee", "#PROFILE#lee", {"email": "lee@example.com"}),
                ("USER#kim", "ORDER#1", {"total": Decimal("19.9")}),
                ("USER#kim", "ORDER#1#LINE#001", {"line": 1, "quantity": 1}),
                ("USER#kim", "ORDER#1#LINE#002", {"line": 2, "quantity": 1}),
                ("USER#kim", "ORDER#1#NOTE#a7", {"text": "Ring twice"}),
            ],
        ),
        {"UserProfile": 2, "UserOrder": 1, "OrderLine": 2, "OrderNote": 1},
    ),
    "no prefixes": (
        model(
            "albums",
            PK_SK,
            [
                ("7f3a", "metadata", {"album_id": "7f3a", "title": "Tides"}),
                ("91bc", "metadata", {"album_id": "91bc", "title": "Dunes"}),
                ("7f3a", "c41d", {"track_id": "c41d", "seconds": 201}),
                ("7f3a", "0e55", {"track_id": "0e55", "seconds": 185}),
            ],
        ),
        {"Album": 2, "AlbumTrack": 2},
    ),
    "adjacency list": (
        model(
            "people",
            PK_SK,
            [
                ("PERSON#1", "PERSON#1", {"name": "Kim", "born": "1990-02-03"}),
                ("PERSON#2", "PERSON#2", {"name": "Lee", "born": "1985-11-30"}),
                ("PERSON#1", "PERSON#2", {"since": 1700000000}),
                ("PERSON#1", "TEAM#9", {"role": "lead"}),
                ("TEAM#9", "TEAM#9", {"name": "Blue"}),
            ],
            [("inverted", ("SK", "PK"))],
        ),
        {"Person": 2, "PersonLink": 1, "PersonTeam": 1, "Team": 1},
    ),
    "composite key names": (
        model(
            "SensorReadings",
            ("SensorID", "Level#Date"),
            [
                reading(1, "LOW", "2024-05-01T10:00:00"),
                reading(1, "HIGH2", "2024-05-01T10:05:00", SentTo="bo"),
                reading(2, "LOW", "2024-05-02T07:00:00"),
            ],
            [("ByKeeper", ("Keeper", "Date")), ("Sent", ("SentTo", "Level#Date"))],
        ),
        {"SensorReading": 3},
    ),
    "numeric keys": (
        model(
            "Films",
            ("year", "rank"),
            [
                (1999, 1, {"title": "A", "score": Decimal("7.5"), "genre": "noir", "tags": {"x"}}),
                (1999, 2, {"title": "1984", "score": 8, "genre": "farce", "cast": ["a", {"b": 1}]}),
                (2004, -3, {"title": "C", "note": None, "poster": b"\xff\0", "cuts": {1, 2}}),
            ],
            [("by_genre", ("genre", "score"), ["title"])],
            local=[("by_title", ("year", "title"), [])],
        ),
        {"Film": 3},
    ),
    "numeric versions": (
        model(
            "documents",
            PK_SK,
            [
                ("DOC#1", 0, {"title": "Plan", "latest": 2}),
                ("DOC#1", 1, {"body": "a"}),
                ("DOC#1", 2, {"body": "b"}),
            ],
        ),
        {"Doc": 1, "DocEntry": 2},
    ),
    "binary key and no sort key": (
        model(
            "prod-sessions",
            ("digest",),
            [
                (b"\0\1", {"user": "kim", "version": 3, "ttl": 4000000000}),
                (b"\xfe", {"user": "lee", "version": 1, "ttl": 4000000001}),
            ],
        ),
        {"Session": 2},
    ),
    "prefixes and no sort key": (
        model(
            "things",
            ("id",),
            [
                ("user_1", {"name": "Kim"}),
                ("user_2_b", {"name": "Lee"}),
                ("order_1", {"total": "12.50", "buyer": "user_1"}),
            ],
        ),
        {"User": 2, "Order": 1},
    ),
    "sparse index": (
        model(
            "desk",
            PK_SK,
            [ticket(1, "open"), ticket(2, "closed", reply="Done"), ticket(3, "open")],
            [("GSI1", ("GSI1PK", "GSI1SK"), ["status"])],
        ),
        {"Ticket": 3},
    ),
    "discriminator alone": (
        model(
            "pets",
            ("id",),
            [
                ("a1", {"cls": "Dog", "name": "Rex", "breed": "pug"}),
                ("b2", {"cls": "Cat", "name": "Tom"}),
                ("c3", {"name": "Stray"}),
            ],
            [("by_class", ("cls", "name"))],
        ),
        {"Dog": 1, "Cat": 1, "Pet": 1},
    ),
    "ElectroDB": (
        model(
            "fair",
            ("pk", "sk"),
            [
                stall("OldTown", "A", "Bread_Co", "Food/Baked", 900),
                stall("OldTown", "B", "Pins#2", "Craft", 45),
                stall("Quay", "A", "Eels", "Food/Fish", 1200),
                electro("Market", "$fair#marketid_quay", "$floor#market_1", marketId="Quay"),
            ],
            [("gsi1pk-gsi1sk-index", ("gsi1pk", "gsi1sk"))],
        ),
        {"Market": 1, "Stall": 3},
    ),
    "places": (
        model(
            "Branches",
            ("Country", "Region#Town#Code"),
            [
                ("NO", "WEST#BERGEN#5003", {"phone": "5550100"}),
                ("NO", "EAST#OSLO#0150", {"phone": "5550101"}),
                ("SE", "SOUTH#LUND#22100", {"phone": "5550102"}),
            ],
        ),
        {"Branch": 3},
    ),
    "names in keys": (
        model(
            "code",
            PK_SK,
            [
                ("REPO#kim#notes", "REPO#kim#notes", {"owner": "kim", "name": "notes"}),
                ("REPO#lee#maps", "REPO#lee#maps", {"owner": "lee", "name": "maps"}),
                ("REPO#kim#notes", "STAR#lee", {}),
                ("REPO#ann#jam", "STAR#kim", {}),
            ],
        ),
        {"Repo": 2, "RepoStar": 2},
    ),
    "abbreviations": (
        model(
            "Podcasts",
            ("Id", "Part"),
            [
                ("1", "Details", {"Title": "Tides", "Host": "Kim"}),
                ("2", "Details", {"Title": "Dunes", "Host": "Lee"}),
                ("1", "Lsn-880", {"ListenSeconds": 30}),
                ("1", "Lsn-881", {"ListenSeconds": 95}),
            ],
        ),
        {"Podcast": 2, "Listen": 2},
    ),
    "no rows": (model("notes", ("author", "SK"), [], [("GSI1", ("GSI1PK",))]), {"Note": 0}),
}
