"""A progress bar for long work, on a terminal only."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Protocol, TypeVar

T = TypeVar("T")


class Track(Protocol):
    def __call__(self, values: Iterable[T], label: str, /) -> Iterable[T]: ...


def untracked(values: Iterable[T], label: str, /) -> Iterable[T]:
    return values


@contextmanager
def progress() -> Iterator[Track]:
    if not sys.stderr.isatty():
        yield untracked
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    columns = ("{task.description}", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    console = Console(stderr=True)
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bars:

        def track(values: Iterable[T], label: str, /) -> Iterator[T]:
            task = bars.add_task(label, total=None)
            yield from bars.track(values, task_id=task)
            bars.remove_task(task)

        yield track
