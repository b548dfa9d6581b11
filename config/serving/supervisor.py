"""gunicorn starts the workers, replaces one that dies, and passes signals on."""

import os
import resource
from typing import Any

from django.core.handlers.wsgi import WSGIHandler
from gunicorn.app.base import BaseApplication
from gunicorn.workers.base import Worker

from config.serving.worker import grace_seconds, serve_on

OPEN_FILES = 4096
# For the table's connections, uploads, templates and the log.
SPARE_FILES = 0.25


class _Worker(Worker):  # type: ignore[misc]
    def run(self) -> None:
        (listener,) = self.sockets
        connections = int(_allow_open_files() * (1 - SPARE_FILES))
        serve_on(listener.sock, self.wsgi, connections, self._wanted)

    def _wanted(self) -> bool:
        self.notify()
        return bool(self.alive) and self.ppid == os.getppid()


def _allow_open_files() -> int:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    allowed = OPEN_FILES if hard == resource.RLIM_INFINITY else min(OPEN_FILES, hard)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, allowed), hard))
    return allowed


def supervise(application: WSGIHandler, address: str, workers: int) -> None:
    options = {
        "bind": address,
        "workers": workers,
        "worker_class": _Worker,
        "loglevel": "warning",
        "graceful_timeout": grace_seconds(),
        "control_socket_disable": True,
    }

    class Supervisor(BaseApplication):  # type: ignore[misc]
        def load_config(self) -> None:
            for name in options.keys() & self.cfg.settings.keys():
                self.cfg.set(name, options[name])

        def load(self) -> Any:
            return application

    Supervisor().run()
