"""Creating, describing, changing and deleting tables, and their TTL setting."""

import time

from tablestock.embedded import definitions
from tablestock.embedded.database import Access
from tablestock.embedded.errors import BadRequest, RequestError
from tablestock.embedded.values import utf8
from tablestock.embedded.wire import Json, Shape, check_count

TTL_CHANGE_SECONDS = 3600

_NAMED = Shape.of("TableName")
_LIST = Shape.of("", "ExclusiveStartTableName Limit")
_UPDATE_TTL = Shape.of("TableName TimeToLiveSpecification")
_TTL = Shape.of("AttributeName Enabled")


def create_table(body: object, access: Access) -> Json:
    description = definitions.created(body)
    name = description["TableName"]
    with access.write() as store:
        if name in store.table_names():
            raise RequestError("ResourceInUseException", f"Table already exists: {name}")
        store.create_table(name, description)
        return {"TableDescription": store.describe(store.table(name))}


def update_table(body: object, access: Access) -> Json:
    request = definitions.UPDATE.check(body)
    with access.write() as store:
        table = store.table(request["TableName"])
        store.alter_table(table, definitions.updated(store.describe(table), request))
        return {"TableDescription": store.describe(table)}


def describe_table(body: object, access: Access) -> Json:
    name = _NAMED.check(body)["TableName"]
    with access.read() as store:
        return {"Table": store.describe(store.table(name))}


def delete_table(body: object, access: Access) -> Json:
    name = _NAMED.check(body)["TableName"]
    with access.write() as store:
        description = store.describe(store.table(name))
        if description["DeletionProtectionEnabled"]:
            raise BadRequest(f"The table {name} is protected against deletion")
        store.delete_table(store.table(name))
    return {"TableDescription": description | {"TableStatus": "DELETING"}}


def list_tables(body: object, access: Access) -> Json:
    request = _LIST.check(body)
    after, limit = request.get("ExclusiveStartTableName", ""), request.get("Limit", 100)
    check_count("The tables asked for", limit, 100)
    with access.read() as store:
        names = [name for name in store.table_names() if name > after]
    more = {"LastEvaluatedTableName": names[limit - 1]} if len(names) > limit else {}
    return {"TableNames": names[:limit], **more}


def update_time_to_live(body: object, access: Access) -> Json:
    request = _UPDATE_TTL.check(body)
    wanted = _TTL.check(request["TimeToLiveSpecification"])
    check_count("The bytes of AttributeName", len(utf8(wanted["AttributeName"])), 255)
    with access.write() as store:
        table = store.table(request["TableName"])
        if wanted["Enabled"] == bool(table.ttl_attribute):
            raise BadRequest(
                f"TimeToLive is already {'enabled' if wanted['Enabled'] else 'disabled'}"
            )
        if table.ttl_attribute not in (None, wanted["AttributeName"]):
            raise BadRequest("TimeToLive is active on a different AttributeName")
        if table.ttl_changed and time.time() - table.ttl_changed < TTL_CHANGE_SECONDS:
            raise BadRequest("TimeToLive can be changed only once an hour")
        store.set_ttl(table, wanted["AttributeName"] if wanted["Enabled"] else None)
    return {"TimeToLiveSpecification": wanted}


def describe_time_to_live(body: object, access: Access) -> Json:
    name = _NAMED.check(body)["TableName"]
    with access.read() as store:
        attribute = store.table(name).ttl_attribute
    enabled = {"TimeToLiveStatus": "ENABLED", "AttributeName": attribute}
    return {"TimeToLiveDescription": enabled if attribute else {"TimeToLiveStatus": "DISABLED"}}
