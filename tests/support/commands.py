"""`manage.py` and its servers, in real processes or in this one."""

import io
import json
import os
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

from django.core.management import execute_from_command_line

ROOT = Path(__file__).resolve().parents[2]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def fetch(url):
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as response:
        return response.read().decode()


@dataclass
class Server:
    url: str
    process: subprocess.Popen
    log: Path

    @property
    def output(self):
        return self.log.read_text()


class Manage:
    def __init__(self, env, program=(sys.executable, str(ROOT / "manage.py")), cwd=None):
        self.env, self.program, self.cwd = env, program, cwd

    def with_env(self, **env):
        """A value of None unsets the variable."""
        return Manage(self.env | env, self.program, self.cwd)

    @property
    def environment(self):
        return {name: value for name, value in (os.environ | self.env).items() if value is not None}

    def _options(self):
        return {"env": self.environment, "cwd": self.cwd, "text": True}

    def __call__(self, *args, input=""):
        command = [*self.program, *map(str, args)]
        # A session of its own, so that a password prompt cannot reach the developer's terminal.
        options = self._options() | {"start_new_session": True}
        done = subprocess.run(command, input=input, capture_output=True, timeout=120, **options)
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def json(self, *args):
        done = self(*args, "--json")
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def refusal(self, *args):
        done = self(*args)
        assert done.returncode != 0, done.stdout
        return done.stderr

    @contextmanager
    def serve(self, *args):
        port = free_port()
        with self.listening(port, "serve", "--port", port, *args) as server:
            yield server

    @contextmanager
    def listening(self, port, *args):
        with tempfile.TemporaryDirectory() as folder:
            log = Path(folder, "log")
            with log.open("w") as output:
                command = [*self.program, *map(str, args)]
                process = subprocess.Popen(command, stdout=output, stderr=output, **self._options())
            server = Server(f"http://127.0.0.1:{port}", process, log)
            try:
                _wait_for(server, port)
                yield server
            finally:
                process.terminate()
                process.wait(60)


class ManageHere(Manage):
    """Runs a command in this process, which spares the second that it takes to start one.

    Settings are read at start-up, so `with_env` gives a real process, as `process` does.
    """

    @property
    def process(self):
        return self.with_env()

    def __call__(self, *args, input=""):
        command = ["manage.py", *map(str, args)]
        done = subprocess.CompletedProcess(command, 0)
        with (
            # For the processes that the command itself starts.
            patch.dict(os.environ, self.env),
            patch("sys.stdin", io.StringIO(input)),
            patch("getpass.getpass", lambda prompt="": sys.stdin.readline().rstrip("\n")),
            redirect_stdout(io.StringIO()) as out,
            redirect_stderr(io.StringIO()) as err,
        ):
            try:
                execute_from_command_line(command)
            except SystemExit as end:
                done.returncode = end.code or 0
        done.stdout, done.stderr = out.getvalue(), err.getvalue()
        return done


def _wait_for(server, port):
    end = time.monotonic() + 60
    while server.process.poll() is None and time.monotonic() < end:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.05)
    raise AssertionError(f"The server did not start:\n{server.output}")
