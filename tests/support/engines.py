"""DynamoDB endpoints on loopback: stock moto, ministack, DynamoDB Local and our own server.

Each context manager yields a URL. Import a fixture into a conftest.py to use it; every xdist
worker then starts servers of its own, on free ports.
"""

import os
import socket
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import boto3
import pytest
from botocore.config import Config

from tablestock.embedded import Engine
from tablestock.embedded.server import Server
from tests.support.commands import ROOT, free_port

MINISTACK_PYTHON = (
    ROOT / ".tools" / "ministack" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
)
MINISTACK_MISSING = (
    "ministack is not installed: python -m venv .tools/ministack && "
    ".tools/ministack/bin/pip install ministack==1.5.33"
)
# The folder that holds DynamoDBLocal.jar, if the contract suite is to run on it.
DYNAMODB_LOCAL = os.environ.get("TABLESTOCK_CONTRACT_DYNAMODB_LOCAL")
START_SECONDS = 60
# With these, no client reads a profile, finds real credentials or asks a metadata service.
DUMMY_ACCOUNT = {
    "AWS_ACCESS_KEY_ID": "testing",
    "AWS_SECRET_ACCESS_KEY": "testing",
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_CONFIG_FILE": os.devnull,
    "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
    "AWS_EC2_METADATA_DISABLED": "true",
    "NO_PROXY": "127.0.0.1",
    "no_proxy": "127.0.0.1",
}


def _dummy_environment():
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("AWS_")}
    return inherited | DUMMY_ACCOUNT


def environment_for(url):
    """The whole environment for a child process whose AWS clients may reach only `url`."""
    return _dummy_environment() | {"AWS_ENDPOINT_URL": url, "AWS_ENDPOINT_URL_DYNAMODB": url}


def point_at(url, monkeypatch):
    """Do the same for this process, until `monkeypatch` is undone."""
    wanted = environment_for(url)
    for name in os.environ.keys() - wanted.keys():
        monkeypatch.delenv(name)
    for name, value in wanted.items() - os.environ.items():
        monkeypatch.setenv(name, value)


def client_for(url, service="dynamodb"):
    """A plain boto3 client that does not retry."""
    with pytest.MonkeyPatch.context() as monkeypatch:
        point_at(url, monkeypatch)
        config = Config(retries={"total_max_attempts": 1}, proxies={})
        return boto3.Session().client(service, endpoint_url=url, config=config)


@contextmanager
def serving(engine):
    with Server(engine, 0) as server:
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        try:
            yield server.url
        finally:
            server.shutdown()
            thread.join()
            engine.close()


def serve_embedded(path):
    return serving(Engine(path))


@contextmanager
def serve_moto():
    port = free_port()
    script = Path(__file__).with_name("stock_moto.py")
    # -P keeps this folder, whose modules could shadow others, off the path.
    with _running([sys.executable, "-P", script, str(port)], port, lambda folder: {}) as url:
        yield url


@contextmanager
def serve_ministack():
    if not MINISTACK_PYTHON.exists():
        pytest.skip(MINISTACK_MISSING)
    port = free_port()

    def settings(folder):
        # By default it listens on every interface, and removes Docker containers at start.
        return {
            "BIND_HOST": "127.0.0.1",
            "GATEWAY_PORT": str(port),
            "SFTP_ENABLED": "0",
            "IOT_MTLS_ENABLED": "0",
            "DOCKER_HOST": f"unix://{folder}/no-docker.sock",
            "TMPDIR": folder,
        }

    with _running([MINISTACK_PYTHON, "-m", "ministack"], port, settings) as url:
        yield url


@contextmanager
def serve_dynamodb_local(folder):
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        pytest.fail(
            "DynamoDB Local listens on every interface. Run the tests in a network namespace "
            "that has only loopback, as docs/backend/embedded.md shows."
        )
    port, folder = free_port(), Path(folder).absolute()
    java = ["java", f"-Djava.library.path={folder / 'DynamoDBLocal_lib'}"]
    options = ["-inMemory", "-sharedDb", "-disableTelemetry", "-port", str(port)]
    command = [*java, "-jar", folder / "DynamoDBLocal.jar", *options]
    with _running(command, port, lambda folder: {}) as url:
        yield url


@contextmanager
def _running(command, port, settings):
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as log:
        environment = _dummy_environment() | settings(folder)
        process = subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)
        try:
            _wait_for(port, process, log)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()
            process.wait()


def _wait_for(port, process, log):
    deadline = time.monotonic() + START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        try:
            return socket.create_connection(("127.0.0.1", port), timeout=1).close()
        except OSError:
            time.sleep(0.05)
    log.seek(0)
    raise RuntimeError(f"{process.args} did not start:\n{log.read().decode(errors='replace')}")


@pytest.fixture(scope="session")
def moto_url():
    with serve_moto() as url:
        yield url


@pytest.fixture(scope="session")
def ministack_url():
    with serve_ministack() as url:
        yield url


@pytest.fixture(scope="session")
def dynamodb_local_url():
    with serve_dynamodb_local(DYNAMODB_LOCAL) as url:
        yield url


@pytest.fixture
def embedded_url(tmp_path):
    with serve_embedded(tmp_path / "served.sqlite3") as url:
        yield url
