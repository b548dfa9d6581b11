"""A list on disk, so that a long file is checked whole and then written, in constant memory."""

import pickle
import tempfile
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Generic, Self, TypeVar

from tablestock.sheets.problems import BadFile

T = TypeVar("T")


class Spool(Generic[T]):
    """What is written is what was checked, even if the user's file changes in between."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115 - closed by __exit__
        self._length = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[T]:
        self._file.seek(0)
        for _ in range(self._length):
            yield pickle.load(self._file)  # the file has no name, so only we wrote it

    def append(self, value: T) -> None:
        try:
            self._file.write(pickle.dumps(value))
        except OSError as error:
            raise BadFile(f"Cannot write a temporary file: {error.strerror}.") from error
        self._length += 1


def batches(values: Iterable[T], size: int) -> Iterator[list[T]]:
    remaining = iter(values)
    while batch := list(islice(remaining, size)):
        yield batch
