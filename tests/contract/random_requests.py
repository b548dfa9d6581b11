"""Random valid requests over so few keys and values that they keep meeting."""

import base64
import uuid

PARTITIONS = ["p", "q", "é#1"]
SORT_KEYS = ["A#1", "A#2", "AB#1", "B", "ü"]
GROUPS = ["g", "h"]
# For each type of key, values in the order that DynamoDB gives them.
ORDERED = {
    "S": ["\0", "A", "a", "a\0", "a\0b", "a\1", "a#", "ab", "é", "\uffff", "😀"],
    "N": ["-1000", "-10.5", "-10", "-9", "-0.01", "0", "0.001", "1", "1.5", "9", "10", "9" * 38],
    "B": [
        base64.b64encode(raw).decode()
        for raw in (b"\0", b"\0\0", b"\0\1", b"\1", b"\x7f", b"\x80", b"\xff", b"\xff\xff")
    ],
}


class RandomRequests:
    def __init__(self, random, table):
        self.random = random
        self.pick = random.choice
        self.table = table
        self.last = (None, None)

    def next(self):
        if self.last[0] == "TransactWriteItems" and self.random.random() < 0.2:
            return self.last
        makers = [self.write] * 5 + [self.transaction] * 3 + [self.query] * 3
        self.last = self.pick([*makers, self.get, self.scan, self.batch_write, self.read_many])()
        return self.last

    def keys(self, most):
        every = [{"PK": {"S": pk}, "SK": {"S": sk}} for pk in PARTITIONS for sk in SORT_KEYS]
        return self.random.sample(every, self.random.randint(1, most))

    def value(self, kind):
        # No trailing zeros: ministack takes the replay of a Put that has one for another request.
        return {
            "number": {"N": self.pick(["0", "1", "2", "-3", "2.5", "0.1", "12345678901234567"])},
            "text": {"S": self.pick(["", "a", "ab", "b", "é"])},
            "group": {"S": self.pick(GROUPS)},
            "sort": {"S": self.pick([*SORT_KEYS, "A", "A#"])},
            "tags": {"SS": self.random.sample("abc", self.random.randint(1, 2))},
            "list": {"L": [{"S": self.pick("ab")}]},
            "map": {"M": {"n": {"N": self.pick("012")}}},
            "other": self.pick([{"NULL": True}, {"BOOL": False}, {"B": "AP8="}, {"N": "0"}]),
        }[kind]

    def item(self, key):
        kinds = {
            "n": "number",
            "s": "text",
            "GSI1": "group",
            "t": "tags",
            "l": "list",
            "o": "other",
        }
        some = {
            name: self.value(kind) for name, kind in kinds.items() if self.random.random() < 0.7
        }
        return key | some | {"m": self.value("map")}

    def fill(self, request, template):
        """Replace each {kind} with the placeholder of a new value of that kind."""
        while "{" in template:
            before, rest = template.split("{", 1)
            kind, after = rest.split("}", 1)
            values = request.setdefault("ExpressionAttributeValues", {})
            template = f"{before}:{len(values)}{after}"
            values[f":{len(values)}"] = self.value(kind)
        if "#n" in template:
            request["ExpressionAttributeNames"] = {"#n": "n"}
        return template

    def condition(self, depth=2):
        if depth and self.random.random() < 0.4:
            left, right = self.condition(depth - 1), self.condition(depth - 1)
            return self.pick([f"({left} AND {right})", f"({left} OR {right})", f"(NOT {left})"])
        operator = self.pick(["=", "<>", "<", "<=", ">", ">="])
        return self.pick(
            [
                f"#n {operator} {{number}}",
                f"s {operator} {{text}}",
                f"m.#n {operator} {{number}}",
                f"size(s) {operator} {{number}}",
                "#n IN ({number}, {number})",
                "o = {other}",
                "o <> {other}",
                "t = {tags}",
                "l[0] = {text}",
                "begins_with(s, {text})",
                "contains(t, {text})",
                "attribute_exists(m)",
                "attribute_not_exists(o)",
            ]
        )

    def update(self):
        changes = [
            [("SET", "#n = if_not_exists(#n, {number}) - {number}"), ("ADD", "#n {number}")],
            [("SET", "s = {text}"), ("REMOVE", "s")],
            [("SET", "GSI1 = {group}"), ("REMOVE", "GSI1")],
            [("ADD", "t {tags}"), ("DELETE", "t {tags}")],
            [("SET", "l = list_append(if_not_exists(l, {list}), {list})"), ("REMOVE", "l")],
            [("SET", "o = {other}"), ("SET", "o = if_not_exists(s, {other})")],
            [("SET", "m.#n = {number}"), ("SET", "m = {map}")],
        ]
        clauses = {}
        for choices in self.random.sample(changes, self.random.randint(1, 3)):
            verb, change = self.pick(choices)
            clauses.setdefault(verb, []).append(change)
        return " ".join(f"{verb} {', '.join(parts)}" for verb, parts in clauses.items())

    def action(self, kind, key):
        request = {"TableName": self.table}
        request |= {"Item": self.item(key)} if kind == "Put" else {"Key": key}
        if kind == "Update":
            request["UpdateExpression"] = self.fill(request, self.update())
        if kind == "ConditionCheck" or self.random.random() < 0.4:
            request["ConditionExpression"] = self.fill(request, self.condition())
            request["ReturnValuesOnConditionCheckFailure"] = self.pick(["ALL_OLD", "NONE"])
        return request

    def write(self):
        kind = self.pick(["Put", "Put", "Update", "Update", "Update", "Delete"])
        returned = ["NONE", "ALL_OLD", *(["ALL_NEW"] if kind == "Update" else [])]
        request = self.action(kind, *self.keys(1))
        return f"{kind}Item", request | {"ReturnValues": self.pick(returned)}

    def transaction(self):
        kinds = ["Put", "Update", "Update", "Delete", "ConditionCheck"]
        actions = [(self.pick(kinds), key) for key in self.keys(4)]
        return "TransactWriteItems", {
            "TransactItems": [{kind: self.action(kind, key)} for kind, key in actions],
            "ClientRequestToken": str(uuid.uuid4()),
        }

    def batch_write(self):
        writes = [
            self.pick([{"PutRequest": {"Item": self.item(key)}}, {"DeleteRequest": {"Key": key}}])
            for key in self.keys(4)
        ]
        return "BatchWriteItem", {"RequestItems": {self.table: writes}}

    def get(self):
        projection = self.pick([{}, {"ProjectionExpression": "SK, m.n, l[0], t"}])
        return "GetItem", {"TableName": self.table, "Key": self.keys(1)[0], **projection}

    def read_many(self):
        keys = self.keys(5)
        if self.pick([True, False]):
            return "BatchGetItem", {"RequestItems": {self.table: {"Keys": keys}}}
        gets = [{"Get": {"TableName": self.table, "Key": key}} for key in keys]
        return "TransactGetItems", {"TransactItems": gets}

    def scan(self):
        request = {"TableName": self.table, "Limit": self.random.randint(1, 6)}
        request |= self.pick([{}, {"IndexName": "GSI1"}])
        if self.pick([True, False]):
            request["FilterExpression"] = self.fill(request, self.condition())
        return "Scan", request

    def query(self):
        _, request = self.scan()
        name, partitions = ("GSI1", GROUPS) if "IndexName" in request else ("PK", PARTITIONS)
        ranges = [f" AND SK {operator} {{sort}}" for operator in ("=", "<", "<=", ">", ">=")]
        narrowing = self.pick(["", " AND begins_with(SK, {sort})", self.pick(ranges)])
        request["KeyConditionExpression"] = self.fill(request, f"{name} = :key{narrowing}")
        request.setdefault("ExpressionAttributeValues", {})[":key"] = {"S": self.pick(partitions)}
        return "Query", request | {"ScanIndexForward": self.pick([True, False])}


class RandomTable:
    """A table with keys of random types, and indexes of each kind with random projections."""

    def __init__(self, random, name):
        self.random = random
        self.pick = random.choice
        self.name = name
        self.types = {key: self.pick("SNB") for key in ("PK", "SK", "a", "b")}
        self.orders = {None: ["PK", "SK"], "pair": ["a", "b"], "single": ["b"]}
        if random.random() < 0.25:
            del self.types["SK"]
            self.orders[None] = ["PK"]
        else:
            self.orders |= {"inverted": ["SK", "PK"], "local": ["PK", "a"]}

    def definition(self):
        projections = [
            {"ProjectionType": "ALL"},
            {"ProjectionType": "KEYS_ONLY"},
            {"ProjectionType": "INCLUDE", "NonKeyAttributes": ["note"]},
        ]
        table = {"TableName": self.name, "BillingMode": "PAY_PER_REQUEST"}
        table["AttributeDefinitions"] = [
            {"AttributeName": name, "AttributeType": kind} for name, kind in self.types.items()
        ]
        for index, keys in self.orders.items():
            roles = zip(keys, ("HASH", "RANGE"), strict=False)
            part = {"KeySchema": [{"AttributeName": key, "KeyType": role} for key, role in roles]}
            if index:
                group = "LocalSecondaryIndexes" if index == "local" else "GlobalSecondaryIndexes"
                part |= {"IndexName": index, "Projection": self.pick(projections)}
                table.setdefault(group, []).append(part)
            else:
                table |= part
        return table

    def values(self, name, count=1):
        """In order. Mostly from the first two, so that partitions fill."""
        every = ORDERED[self.types[name]]
        among = every[:2] if self.random.random() < 0.6 else every
        chosen = sorted(self.random.choices(among, k=count), key=every.index)
        return [{self.types[name]: value} for value in chosen]

    def write(self):
        key = {name: self.values(name)[0] for name in self.orders[None]}
        request, changed = {"TableName": self.name}, self.pick("ab")
        item = key | {name: self.values(name)[0] for name in "ab" if self.random.random() < 0.8}
        item |= {"note": {"S": self.pick("xy")}, "more": {"N": "1"}}
        setting = {
            "UpdateExpression": f"SET {changed} = :v",
            "ExpressionAttributeValues": {":v": self.values(changed)[0]},
        }
        operation, more = self.pick(
            [
                *[("PutItem", {"Item": item})] * 3,
                ("DeleteItem", {"Key": key}),
                ("UpdateItem", {"Key": key, **setting}),
                ("UpdateItem", {"Key": key, "UpdateExpression": f"REMOVE {changed}"}),
            ]
        )
        return operation, request | more

    def query(self):
        """The request, and the attribute that orders its items."""
        index = self.pick(list(self.orders))
        partition, sort, *_ = [*self.orders[index], None]
        condition, values = f"{partition} = :p", self.values(partition)
        if sort:
            terms = [f"{sort} {operator} :0" for operator in ("=", "<", "<=", ">", ">=")]
            terms += [f"{sort} BETWEEN :0 AND :1", f"begins_with({sort}, :0)"]
            term = self.pick(terms[:-1] if self.types[sort] == "N" else terms)
            condition += f" AND {term}"
            values += self.values(sort, term.count(":"))
        return {
            "TableName": self.name,
            "KeyConditionExpression": condition,
            "ExpressionAttributeValues": dict(zip((":p", ":0", ":1"), values, strict=False)),
            "Limit": self.random.randint(1, 4),
            "ScanIndexForward": self.pick([True, False]),
            **({"IndexName": index} if index else {}),
        }, sort
