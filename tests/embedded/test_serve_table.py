import socket

import pytest

from tablestock.table.schema.tables import Address
from tablestock.table.transport import rows
from tests.support.commands import free_port
from tests.support.engines import client_for, environment_for
from tests.support.wire import item


@pytest.mark.slow
def test_client_writes_to_the_table_that_the_shop_uses(manage, table):
    port = free_port()
    with manage.listening(port, "serve_table", "--port", port) as server:
        client_for(server.url).put_item(TableName=table.name, Item=item(a=1))
        assert rows.get(Address("p", "s")) == item(a=1)
        for fact in (str(table.settings.file), f"“{table.name}”", server.url):
            assert fact in server.output


def test_port_in_use_is_one_message(manage):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Cannot listen on port {port}" in manage.refusal("serve_table", "--port", port)


@pytest.mark.slow
def test_aws_backend_has_no_table_to_serve(manage, embedded_url):
    on_aws = manage.with_env(**environment_for(embedded_url) | {"TABLESTOCK_BACKEND": "aws"})
    assert "TABLESTOCK_BACKEND is “aws”" in on_aws.refusal("serve_table", "--port", 0)
