"""The list page, with its search and its orders, and the detail page."""

from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils.text import capfirst

from tablestock.table.entity import Entity
from tablestock.table.paging import Listing, Page
from tablestock.web import searching
from tablestock.web.mounts import plural_of
from tablestock.web.views.base import EntityView
from tablestock.web.views.showing import facts, values_of
from tablestock.web.wording import label_for


class ListView(EntityView):
    def get(self, request: HttpRequest) -> HttpResponse:
        query = request.GET.get("q", "").strip()
        jump = bool(query) and "jump" in request.GET
        if jump and self.find(query):
            return HttpResponseRedirect(self.url("detail", query))
        attributes = self.entity_type.own_attributes()
        columns = [n for n in self.pages.fields if not getattr(attributes[n], "multiline", False)]
        page, how = self._search(query, columns) if query else self._browse()
        if not page:
            self.require_parent()
        context = {
            "title": capfirst(plural_of(self.entity_type)),
            "crumbs": self.crumbs()[:-1],
            "parent": self.parent,
            "page": page,
            "query": query,
            "missed_jump": jump,
            "columns": [label_for(name) for name in columns],
            "rows": list(zip(page, values_of(request, page.items, columns), strict=True)),
            "create_url": self.url("create"),
        }
        return self.render("list", **context | how | self.pages.context_for_list(request, page))

    def _browse(self) -> tuple[Page[Entity], dict[str, Any]]:
        listing = self.pages.listing(self.request, self.parent_id)
        return self._listed(listing).page(self.request.GET.get("cursor")), {}

    def _search(self, query: str, columns: list[str]) -> tuple[Page[Entity], dict[str, Any]]:
        cursor = self.request.GET.get("cursor")
        if "inside" not in self.request.GET:
            hits = self.pages.listing_for_search(self.request, self.parent_id, query)
            page = None if hits is None else searching.by_index(self._listed(hits), cursor)
            if page is not None:
                return page, {"by_index": True}
        listing = self._listed(self.pages.listing(self.request, self.parent_id))
        return searching.by_reading(listing, query, columns).page(cursor), {}

    def _listed(self, listing: Listing[Entity]) -> Listing[Entity]:
        return listing.where(lambda entity: self.pages.entity_is_listed(self.request, entity))


class DetailView(EntityView):
    def get(self, request: HttpRequest) -> HttpResponse:
        entity = self.load()
        return self.render(
            "detail",
            title=str(entity),
            crumbs=self.crumbs(),
            entity=entity,
            facts=facts(request, entity, self.pages.fields),
            **self.pages.detail_context(request, entity),
        )
