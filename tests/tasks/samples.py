"""Tasks for the tests, in a module that a runner in another process can import too."""

import os
import signal
import sys
import threading
from pathlib import Path

from tablestock.tasks import GiveUp, TryLater, task

calls = []
release = threading.Event()


@task
def note(value):
    calls.append(value)
    return value


@task
async def note_async(value):
    calls.append(value)


@task
def pass_on(value):
    note.enqueue(value)


@task
def hang(value, really=True):
    calls.append(value)
    assert not really or release.wait(60)


@task(takes_context=True)
def fail(context, how, words="It is shut."):
    calls.append((context.task_result.id, context.attempt))
    if how == "exit":
        sys.exit()
    raise {"later": TryLater, "for good": GiveUp, "bug": KeyError}[how](words)


@task(takes_context=True)
def die_once(context, file):
    if context.attempt == 1:
        os.kill(os.getpid(), signal.SIGKILL)
    Path(file).write_text(f"attempt {context.attempt}")
