"""A staff site for any entities: `path("staff/", staff_site())`."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.urls import NoReverseMatch, URLPattern, path, reverse
from django.utils.functional import cached_property
from django.utils.http import urlencode
from django.utils.text import capfirst
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from tablestock.table.errors import Invalid
from tablestock.table.reading.paging import Listing, Page
from tablestock.table.repositories import Independents, repository_for
from tablestock.table.schema.entities import Entity, all_entity_types
from tablestock.table.schema.indexes import Sorted
from tablestock.table.transport.connection import current_table
from tablestock.table.transport.threads import side_by_side
from tablestock.web.access import Access, Right, access_for, permission_for, permits, turn_away
from tablestock.web.display import Display
from tablestock.web.forms import entity_form, has_form_field
from tablestock.web.links import plural_of, slug
from tablestock.web.lookups import Lookup, lookups_of
from tablestock.web.pages import Pages
from tablestock.web.raw_rows import undeclared

_RELATED_ROWS = 5
_RELATED_COLUMNS = 8
# Nobody has said whom the attributes that no class declares may be shown to.
_RAW_VALUES = "tablestock.view_undeclared"


def staff_site(
    *entity_types: type[Entity], name: str = "staff"
) -> tuple[list[URLPattern], str, str]:
    """For these types, or else for all that are declared. `name` is its URL namespace."""
    kinds = entity_types or [kind for kind in all_entity_types() if not kind.never_shown]
    site = _Site(kinds, name)
    routes = [path("", require_safe(never_cache(site.index)), name="index")]
    for pages in site.pages.values():
        routes += pages.routes(f"{pages.slug}/", f"{pages.slug}.", pages.entity_type.key.parts)
        if pages.entity_type.key.parent:
            under_parent = f"{pages.slug}/<entity_id:parent_id>/-/new/"
            routes.insert(
                1, path(under_parent, pages.view_of("create"), name=f"{pages.slug}.create")
            )
    return routes, name, name


class _Site:
    def __init__(self, kinds: Sequence[type[Entity]], name: str) -> None:
        self.name = name
        self.pages: dict[type[Entity], _StaffPages] = {}
        for kind in kinds:
            # Two apps, or two tables, may each have an Order.
            twins = sum(slug(other) == slug(kind) for other in self.pages)
            self.pages[kind] = _StaffPages(self, kind, slug(kind) + f"-{twins + 1}" * bool(twins))

    def open_to(self, request: HttpRequest) -> "list[_StaffPages]":
        return [it for it in self.pages.values() if it.access_in_force.allows(request, "view")]

    def frame(self, request: HttpRequest) -> dict[str, Any]:
        tables: dict[str, list[dict[str, Any]]] = {}
        for pages in sorted(self.open_to(request), key=lambda it: it.slug):
            kind = pages.entity_type
            entry = {"pages": pages, "url": pages.address_of_page(kind, "list")}
            entry["name"] = capfirst(plural_of(kind))
            tables.setdefault(kind.key.table.name or current_table().name, []).append(entry)
        home = reverse(f"{self.name}:index")
        return {"frame": "tablestock/staff/base.html", "tables": tables, "home_url": home}

    def index(self, request: HttpRequest) -> HttpResponseBase:
        context = self.frame(request)
        if not context["tables"]:
            return turn_away(request)
        title = " and ".join(context["tables"])
        return render(request, "tablestock/staff/index.html", context | {"title": title})

    def related(self, request: HttpRequest, entity: Entity) -> Iterator[dict[str, Any]]:
        """A few rows from each list that is about this entity."""
        lists = [
            (pages, lookup, key, values)
            for pages in self.open_to(request)
            for lookup in pages.lookups_for(request)
            for key, values in lookup.lists_around(entity)
        ]
        found = side_by_side(*(partial(_first_rows, it, values) for _, it, _, values in lists))
        seen = {entity}
        for (pages, lookup, key, values), page in zip(lists, found, strict=True):
            kind, access = pages.entity_type, pages.access_in_force
            if rows := [row for row in page if row not in seen and access.lists(request, row)]:
                seen.update(rows)
                query = urlencode(lookup.query_for(values))
                columns = pages.columns_of_list()[:_RELATED_COLUMNS]
                yield {
                    "heading": capfirst(plural_of(kind)),
                    "how": f"{lookup.index_name} {key}" if key else lookup.label,
                    "url": f"{pages.address_of_page(kind, 'list')}?{query}",
                    "more": bool(page.next_cursor),
                    **Display(request, access, pages.url_of).table(rows, columns),
                }


def _first_rows(lookup: Lookup, values: list[Any]) -> Page[Entity]:
    try:
        return lookup.rows(*values).page(size=_RELATED_ROWS)
    except Invalid:
        # The text fits the template, but is no value that a key of this type could hold.
        return Page([])


class _StaffAccess(Access[Entity]):
    """The type's own rules, and Django's permission too: public pages show only some fields."""

    def __init__(self, entity_type: type[Entity]) -> None:
        self.entity_type, self.own = entity_type, access_for(entity_type)

    def allows(self, request: HttpRequest, right: Right, parent_id: str = "") -> bool:
        held = {it for it in (right, "view", "change") if self._holds(request, it)}
        permitted = held & {"view", "change"} and (right == "view" or right in held)
        return bool(permitted) and self.own.allows(request, right, parent_id)

    def _holds(self, request: HttpRequest, right: Any) -> bool:
        return permits(request, permission_for(self.entity_type, right))

    def scope(self, request: HttpRequest) -> Mapping[str, Any]:
        return self.own.scope(request)

    def shows(self, request: HttpRequest, entity: Entity) -> bool:
        # Its lists hold the children of all parents.
        parent_id = entity.parent_id if entity.key.parent else ""
        return self.own.allows(request, "view", parent_id) and self.own.shows(request, entity)

    def lists(self, request: HttpRequest, entity: Entity) -> bool:
        return self.shows(request, entity) and self.own.entity_is_listed(request, entity)

    def may_refer(self, request: HttpRequest, name: str, target: Entity) -> bool:
        return self.own.may_refer(request, name, target)

    def vouches_for(self, target: type[Entity]) -> bool:
        return self.own.vouches_for(target)


class _StaffPages(Pages[Entity]):
    def __init__(self, site: _Site, entity_type: type[Entity], slug: str) -> None:
        self.site, self.slug = site, slug
        self.repository = repository_for(entity_type)
        attributes = entity_type.own_attributes()
        self.fields = list(attributes)
        # What is guarded, or is bookkeeping, changes only through the application's own operations.
        self.editable = [
            name
            for name, attribute in attributes.items()
            if has_form_field(attribute)
            and not (getattr(attribute, "guarded", False) or attribute.attr_name.startswith("ts_"))
        ]

    @property
    def access_in_force(self) -> Access[Entity]:
        return _StaffAccess(self.entity_type)

    @cached_property
    def layout(self) -> list[tuple[str, str, str]]:
        """For the key and each of the table's indexes: its name, and its two templates."""
        key = self.entity_type.key
        rows = [("Key", *key.layout)]
        for index in key.indexes.values():
            pk, sk = (", ".join(it.source for it in each) for each in (index.partition, index.sort))
            rows.append((index.index_name, pk, sk))
        return rows

    def address_of_page(self, entity_type: type[Entity], page: str, *ids: str) -> str:
        if (pages := self.site.pages.get(entity_type)) is None:
            return ""
        query = ""
        if ids and page == "list":
            query, ids = f"?{urlencode({'by': 'key', '-parent_id': ids[0]})}", ()
        with suppress(NoReverseMatch):
            return reverse(f"{self.site.name}:{pages.slug}.{page}", args=ids) + query
        return ""

    def url_of(self, entity: Entity) -> str:
        return self.address_of_page(type(entity), "detail", *entity.ids)

    def render_page(
        self, request: HttpRequest, page: str, context: dict[str, Any], status: int
    ) -> HttpResponse:
        templates = [f"tablestock/staff/{page}.html", f"tablestock/{page}.html"]
        context |= self.site.frame(request) | {"current": self}
        return render(request, templates, context, status=status)

    def listing_for_search(
        self, request: HttpRequest, parent_id: str, query: str
    ) -> Listing[Entity] | None:
        if isinstance(self.repository, Independents):
            return super().listing_for_search(request, parent_id, query)
        return None

    def sort_indexes(self, request: HttpRequest) -> Mapping[str, Sorted]:
        """Its lookups offer them all."""
        return {}

    def lookups_for(self, request: HttpRequest) -> list[Lookup]:
        return lookups_of(self.repository_for(request))

    def create_form(self) -> type[forms.Form]:
        return entity_form(self.entity_type, self.editable)

    def edit_form_for(self, request: HttpRequest, entity: Entity) -> type[forms.Form]:
        return self.create_form()

    def detail_context(self, request: HttpRequest, entity: Entity) -> dict[str, Any]:
        table = entity.key.table
        return {
            "keys": [
                (it, table.text_of(it, entity._item)) for it in table.types if it in entity._item
            ],
            "undeclared": undeclared(entity) if permits(request, _RAW_VALUES) else [],
            "related": list(self.site.related(request, entity)),
        }
