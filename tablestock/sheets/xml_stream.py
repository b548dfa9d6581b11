"""Chosen elements of an XML stream, in bounded memory whatever the stream holds."""

from collections.abc import Collection, Iterator
from typing import IO
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from tablestock.sheets import limits
from tablestock.sheets.problems import BadFile

CHUNK = 64 * 1024
MAX_NAMES = 5_000  # expat remembers every tag and attribute name that it meets
MAX_CHILDREN = 200_000


def elements(stream: IO[bytes], tags: Collection[str]) -> Iterator[Element]:
    """Yield each element with one of these tags. Namespace prefixes are dropped."""
    collector = _Collector(tags)
    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler = collector.start
    parser.EndElementHandler = collector.end
    parser.CharacterDataHandler = collector.text
    parser.StartDoctypeDeclHandler = _refuse_entities
    while chunk := stream.read(CHUNK):
        collector.held += len(chunk)
        if collector.held > limits.ROW_SIZE or collector.children > MAX_CHILDREN:
            size = limits.ROW_SIZE // limits.MB
            raise BadFile(f"The workbook has a row or other entry past the limit of {size} MB.")
        parser.Parse(chunk)
        yield from collector.finished
        collector.finished.clear()
    parser.Parse(b"", True)
    yield from collector.finished


def _refuse_entities(*_: object) -> None:
    raise expat.ExpatError("Workbooks declare no document type, and its entities can be bombs")


class _Collector:
    def __init__(self, tags: Collection[str]) -> None:
        self.finished: list[Element] = []
        self.held = self.children = 0
        self._tags = tags
        self._names: dict[str, str] = {}
        self._builder: TreeBuilder | None = None
        self._depth = self._start_depth = 0

    def start(self, name: str, attributes: dict[str, str]) -> None:
        tag = self._names.get(name) or self._learn(name)
        if attributes:
            attributes = {self._names.get(k) or self._learn(k): v for k, v in attributes.items()}
        self._depth += 1
        if self._depth > limits.NESTING:
            raise BadFile(f"The workbook nests deeper than the limit of {limits.NESTING} levels.")
        if self._builder is None and tag in self._tags:
            self._builder, self._start_depth = TreeBuilder(), self._depth
        if self._builder is not None:
            self.children += 1
            self._builder.start(tag, attributes)

    def text(self, data: str) -> None:
        if self._builder is not None:
            self._builder.data(data)

    def end(self, name: str) -> None:
        if self._builder is not None:
            element = self._builder.end(self._names[name])
            if self._depth == self._start_depth:
                self.finished.append(element)
                self._builder = None
        if self._builder is None:
            self.held = self.children = 0
        self._depth -= 1

    def _learn(self, name: str) -> str:
        if len(self._names) > MAX_NAMES or len(name) > 200:
            raise expat.ExpatError("No workbook has so many names, or such long ones")
        self._names[name] = name.rpartition(":")[2]
        return self._names[name]
