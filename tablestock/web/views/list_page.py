"""The list page, with its search and its orders."""

from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils.text import capfirst

from tablestock.table.errors import Invalid
from tablestock.table.reading.paging import Listing, Page
from tablestock.table.schema.entities import Entity
from tablestock.table.schema.indexes import Sorted
from tablestock.table.schema.keys import LinkKey
from tablestock.table.upgrading.record import is_upgraded
from tablestock.web import search
from tablestock.web.labels import in_quotes, label_for
from tablestock.web.links import plural_of
from tablestock.web.views.base import EntityView

# A page, and what the template says of how it was found.
_Found = tuple[Page[Entity], dict[str, Any]]


class ListView(EntityView):
    def get(self, request: HttpRequest) -> HttpResponse:
        query = search.checked_query(request.GET.get("q", ""))
        jump = bool(query) and "jump" in request.GET
        if jump and (found := self.find(*self.parent_ids, query)):
            return HttpResponseRedirect(self.url_of(found))
        attributes = self.entity_type.own_attributes()
        shown = [name for name in self.pages.fields if name not in self.secrets]
        columns = [name for name in shown if not getattr(attributes[name], "multiline", False)]
        cursor = request.GET.get("cursor")
        page, how = self._search(query, columns, cursor) if query else self._browse(cursor)
        if not page:
            self.require_parent()
        context = {
            "title": capfirst(plural_of(self.entity_type)),
            "crumbs": self.crumbs()[:-1],
            "parent": self.parent,
            "parent_name": self.parent_name,
            "page": page,
            "query": query,
            "missed_jump": jump,
            "create_url": self.url("create"),
            **how,
            **self._table(page.items, columns),
        }
        return self.render("list", **context | self.pages.context_for_list(request, page))

    def _browse(self, cursor: str | None) -> _Found:
        offered = self.pages.sort_indexes(self.request)
        asked = self.request.GET.get("sort", "") if offered else ""
        if asked and asked.removeprefix("-") not in [index.name for index in offered.values()]:
            raise Invalid(f"This list cannot be sorted by {in_quotes(asked)}.")
        order = asked or self.pages.default_index
        index = getattr(self.entity_type, order.removeprefix("-")) if order else None
        if built := index is not None and is_upgraded(index):
            listing = self._sorted(index, descending=order.startswith("-"))
        else:
            listing = self.pages.listing(self.request, self.parent_id)
        how = {
            "sorts": [_sort_link(*offer, order if built else "") for offer in offered.items()],
            "not_built": bool(order) and not built,
        }
        return self._listed(listing).page(cursor), how

    def _sorted(self, index: Sorted, descending: bool) -> Listing[Entity]:
        shared = self.pages.values_of_list(self.request, self.parent_id)
        values = [shared[name] for name in index.scope]
        listing = self.pages.repository.through(index, *values)
        return listing.reversed() if descending else listing

    def _search(self, query: str, columns: list[str], cursor: str | None) -> _Found:
        if "inside" not in self.request.GET:
            hits = self.pages.listing_for_search(self.request, self.parent_id, query)
            page = None if hits is None else search.by_index(self._listed(hits), cursor)
            # All parents' children share the index, so this one's may be far down in it.
            if page is not None and (page.items or cursor or not self.parent_id):
                return page, {"by_index": True}
        listing = self._listed(self.pages.listing(self.request, self.parent_id))
        return search.by_reading(listing, query, columns).page(cursor), {}

    def _listed(self, listing: Listing[Entity]) -> Listing[Entity]:
        return listing.where(lambda entity: self.access.lists(self.request, entity))

    def _table(self, entities: list[Entity], columns: list[str]) -> dict[str, Any]:
        key = self.entity_type.key
        heading, titles = "ID", [entity.id for entity in entities]
        if isinstance(key, LinkKey):
            heading, titles = label_for(key.target.noun()), self.display.titles(entities)
        elif key.auto_id:
            # Nobody knows an automatic ID, so the name leads, in place of its own column.
            heading, titles = label_for(self.entity_type.noun()), self.display.titles(entities)
            columns = [n for n in columns if [getattr(each, n) for each in entities] != titles]
        values = self.display.rows(entities, columns)
        labels = [label_for(name) for name in columns]
        cells = [list(zip(labels, row, strict=True)) for row in values]
        return {
            "columns": labels,
            "first_column": heading,
            "lines": list(zip(map(self.url_of, entities), titles, cells, strict=True)),
        }


def _sort_link(label: str, index: Sorted, order: str) -> dict[str, str]:
    state = {index.name: "ascending", f"-{index.name}": "descending"}.get(order, "")
    sort = f"-{index.name}" if state == "ascending" else index.name
    return {"label": label, "sort": sort, "state": state}
