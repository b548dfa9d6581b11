"""A list on disk, so that a long file is checked whole and then written, in little memory."""

import pickle
import tempfile
import weakref
from array import array
from collections.abc import Iterator
from typing import Generic, TypeVar, cast

from tablestock.sheets.problems import BadFile

T = TypeVar("T")


class Spool(Generic[T]):
    """What is written is what was checked, even if the user's file changes in between."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115 - closed with the spool
        weakref.finalize(self, self._file.close)
        self._starts = array("Q", [0])

    def __len__(self) -> int:
        return len(self._starts) - 1

    def __getitem__(self, index: int) -> T:
        self._file.seek(start := self._starts[index])
        # The file has no name, so only we wrote it.
        return cast(T, pickle.loads(self._file.read(self._starts[index + 1] - start)))

    def __iter__(self) -> Iterator[T]:
        return map(self.__getitem__, range(len(self)))

    def append(self, value: T) -> None:
        """Not once reading has begun."""
        try:
            self._starts.append(self._starts[-1] + self._file.write(pickle.dumps(value)))
        except OSError as error:
            raise BadFile(f"Cannot write a temporary file: {error.strerror}.") from error
