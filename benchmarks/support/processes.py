"""Child processes: commands, servers on loopback, and the peers' own environments."""

import json
import os
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from benchmarks.support.results import WrongOutcome

ROOT = Path(__file__).resolve().parents[2]
TOOLS = ROOT / ".tools"
MANAGE = (sys.executable, ROOT / "manage.py")
OSCAR = ("django-oscar[sorl-thumbnail]==4.2.1", "Django>=5.2,<5.3", "Whoosh==2.7.4")
START_SECONDS = 60
RUN_SECONDS = 900

Command = Sequence[str | Path]


class CannotRun(Exception):
    """Something that a measure needs is missing on this machine."""


def environment(data_dir: Path) -> dict[str, str]:
    """The defaults, spelled out so that no `.env` can point a benchmark at a real table."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("AWS_")}
    # The libraries have cached bytecode, and so has an installed shop.
    inherited.pop("PYTHONDONTWRITEBYTECODE", None)
    return inherited | {
        "TABLESTOCK_BACKEND": "embedded",
        "TABLESTOCK_TABLE": "tablestock",
        "TABLESTOCK_DATA_DIR": str(data_dir),
        "TABLESTOCK_DEADLINE": "10",
        "TABLESTOCK_ORDER_POLICY": "resolve",
        "TABLESTOCK_REQUIRE_LOGIN": "off",
        "TABLESTOCK_HTTPS": "off",
        "TABLESTOCK_PROXIES": "0",
        "DJANGO_SETTINGS_MODULE": "config.settings",
        # One key for all, so that a server accepts a session that was opened here.
        "DJANGO_SECRET_KEY": os.environ.get("DJANGO_SECRET_KEY") or os.urandom(32).hex(),
        "DJANGO_DEBUG": "off",
        "DJANGO_ALLOWED_HOSTS": "127.0.0.1",
        "AWS_ACCESS_KEY_ID": "testing",
        "AWS_SECRET_ACCESS_KEY": "testing",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "AWS_EC2_METADATA_DISABLED": "true",
    }


def run(command: Command, data_dir: Path, cwd: Path = ROOT) -> str:
    """The output of a command that must succeed."""
    done = subprocess.run(
        command,
        cwd=cwd,
        env=environment(data_dir),
        capture_output=True,
        text=True,
        timeout=RUN_SECONDS,
    )
    if done.returncode:
        raise WrongOutcome(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
    return done.stdout


def peer_python(name: str, *requirements: str) -> Path:
    """The interpreter of a peer's environment, which is built on first use."""
    home, wanted = TOOLS / name, "\n".join(requirements)
    python, installed = home / "bin" / "python", home / "installed.txt"
    if not installed.exists() or installed.read_text() != wanted:
        print(f"  Installing {', '.join(requirements)} in {home}", flush=True)
        try:
            run([sys.executable, "-m", "venv", home], home)
            run([python, "-m", "pip", "install", "--quiet", *requirements], home)
        except WrongOutcome as error:
            raise CannotRun(error) from error
        installed.write_text(wanted)
    return python


@contextmanager
def peer(
    python: str | Path, name: str, *arguments: str | Path, folder: Path, code: Path = ROOT
) -> Iterator[Callable[..., Any]]:
    """Start a script of `peers/` on this code. It answers each line of words with one of JSON."""
    log = folder / f"{name}-{os.urandom(4).hex()}.log"
    with (
        log.open("w") as errors,
        subprocess.Popen(
            [python, ROOT / f"benchmarks/peers/{name}.py", *arguments],
            cwd=code,
            env=environment(folder) | {"PYTHONPATH": str(code)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
            text=True,
        ) as child,
    ):

        def ask(*words: object) -> Any:
            assert child.stdout
            print(*words, file=child.stdin, flush=True)
            if not (line := child.stdout.readline()):
                raise WrongOutcome(f"{name} stopped:\n{log.read_text()[-3000:]}")
            return json.loads(line)

        yield ask


def oscar_python() -> Path:
    return peer_python("oscar", *OSCAR)


@contextmanager
def listening(
    command: Command, folder: Path, settings: dict[str, str] | None = None
) -> Iterator[tuple[str, int]]:
    """Start a server with `--port`, and yield its URL and process ID."""
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    log = folder / f"server-{port}.log"
    with log.open("w") as output:
        process = subprocess.Popen(
            [*command, "--port", str(port)],
            cwd=ROOT,
            env=environment(folder) | (settings or {}),
            stdout=output,
            stderr=output,
        )
    try:
        end = time.monotonic() + START_SECONDS
        while not _accepts(port):
            if process.poll() is not None or time.monotonic() > end:
                raise WrongOutcome(f"The server did not start:\n{log.read_text()}")
            time.sleep(0.05)
        yield f"http://127.0.0.1:{port}", process.pid
    finally:
        process.terminate()
        process.wait(START_SECONDS)


def _accepts(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
