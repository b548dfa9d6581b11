"""The list page, with its search and its orders."""

from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils.text import capfirst

from tablestock.table.errors import Invalid
from tablestock.table.reading.paging import Listing, Page
from tablestock.table.schema.entities import Entity
from tablestock.table.schema.indexes import Sorted
from tablestock.table.upgrading.record import is_upgraded
from tablestock.web import search
from tablestock.web.access import overrides
from tablestock.web.labels import in_quotes
from tablestock.web.links import plural_of
from tablestock.web.lookups import Lookup
from tablestock.web.pickers import narrow_choices
from tablestock.web.views.base import EntityView

# A page, and what the template says of how it was found.
_Found = tuple[Page[Entity], dict[str, Any]]


class ListView(EntityView):
    def get(self, request: HttpRequest) -> HttpResponse:
        query = search.checked_query(request.GET.get("q", ""))
        jump = bool(query) and "jump" in request.GET
        by_id = self.entity_type.key.parts[len(self.parent_ids) :] == ("id",)
        if jump and by_id and (found := self.find(*self.parent_ids, query)):
            return HttpResponseRedirect(self.url_of(found))
        columns, cursor = self.pages.columns_of_list(), request.GET.get("cursor")
        lookups = self.pages.lookups_for(request)
        if lookups and (by := request.GET.get("by")):
            page, how = self._look_up(lookups, by, cursor)
        else:
            page, how = self._search(query, columns, cursor) if query else self._browse(cursor)
            how["scanned"] = self._scans() and "by_index" not in how
        if not page:
            self.require_parent()
        context = {
            "title": capfirst(plural_of(self.entity_type)),
            "crumbs": self.crumbs()[:-1],
            "parent": self.parent,
            "parent_name": self.parent_name,
            "page": page,
            "query": query,
            "by_id": by_id,
            "missed_jump": jump,
            "create_url": self.url("create"),
            "lookups": lookups,
            **how,
            **self.display.table(page.items, columns),
        }
        return self.render("list", **context | self.pages.context_for_list(request, page))

    def _scans(self) -> bool:
        if overrides(self.pages, "listing"):
            return False
        return search.everything(self.pages.repository_for(self.request), self.parent_id) is None

    def _look_up(self, lookups: list[Lookup], name: str, cursor: str | None) -> _Found:
        if (lookup := next((it for it in lookups if it.name == name), None)) is None:
            raise Invalid(f"This list has no index {in_quotes(name)}.")
        form = lookup.form(self.request.GET, self.access.scope(self.request))
        narrow_choices(form.fields, self.request, self.access)
        how = {"lookup": lookup, "lookup_form": form, "unasked": True}
        if not form.is_valid():
            return Page([]), how
        try:
            page = self._listed(lookup.listing(form)).page(cursor)
        except Invalid as error:
            form.add_error(None, str(error))
            return Page([]), how
        return page, how | {"unasked": False}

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


def _sort_link(label: str, index: Sorted, order: str) -> dict[str, str]:
    state = {index.name: "ascending", f"-{index.name}": "descending"}.get(order, "")
    sort = f"-{index.name}" if state == "ascending" else index.name
    return {"label": label, "sort": sort, "state": state}
