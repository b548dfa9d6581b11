"""Several versions of the code in one test, each as if in a process of its own."""

from contextlib import contextmanager

from tablestock.table.schema.entities import entity_types
from tablestock.table.upgrading import record


class Version:
    """Some entity types that only it declares, and its own copy of the table's record."""

    def __init__(self, *types):
        self.types, self.copies = types, {}
        for kind in types:
            entity_types.remove(kind)

    @contextmanager
    def running(self):
        tags = {kind.key.tag for kind in self.types}
        before, copies = list(entity_types), record._copies
        entity_types[:] = [*(kind for kind in before if kind.key.tag not in tags), *self.types]
        record._copies = self.copies
        try:
            yield self
        finally:
            entity_types[:], record._copies = before, copies
