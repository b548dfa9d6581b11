"""`serve` on the aws backend, with the model of contention for its DynamoDB."""

import json
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path

from benchmarks.support.contention_model import DEADLINE, HOLD
from benchmarks.support.processes import MANAGE, listening
from tablestock.embedded.server import CONTENT_TYPE
from tablestock.table.settings import TableSettings


@dataclass(frozen=True)
class ModelledShop:
    url: str
    pid: int
    endpoint: str
    # Transactions a second that one row can take.
    row_limit: float

    def counts(self) -> Counter[str]:
        """The model's `counts` so far."""
        headers = {"Content-Type": CONTENT_TYPE, "X-Amz-Target": "DynamoDB_20120810.Counts"}
        with closing(HTTPConnection(self.endpoint.removeprefix("http://"))) as connection:
            connection.request("POST", "/", b"{}", headers)
            return Counter(json.load(connection.getresponse()))


@contextmanager
def modelled_shop(folder: Path, workers: int = 2, hold: float = HOLD) -> Iterator[ModelledShop]:
    """The table is the one that `table_in(folder)` fills and reads, at full speed."""
    file = TableSettings(data_dir=folder).file
    model = [sys.executable, "-m", "benchmarks.support.contention_model", str(file)]
    with listening([*model, "--hold", str(hold)], folder) as (endpoint, _):
        aws = {
            "TABLESTOCK_BACKEND": "aws",
            "TABLESTOCK_DEADLINE": str(DEADLINE),
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_ENDPOINT_URL": endpoint,
            "NO_PROXY": "127.0.0.1",
            "no_proxy": "127.0.0.1",
        }
        with listening([*MANAGE, "serve", "--workers", str(workers)], folder, aws) as (url, pid):
            yield ModelledShop(url, pid, endpoint, 1 / hold)
