"""What a site sets and overrides on its `Pages`. The views ask this, and know no more of it.

A new member gets a name that a subclass is unlikely to have taken for a helper of its own.
"""

from collections.abc import Mapping, Sequence
from typing import Any, Generic

from django import forms
from django.http import HttpRequest

from tablestock.table.reading.paging import Listing, Page
from tablestock.table.repositories import Children, E, Independents, Repository
from tablestock.table.schema.entities import Entity
from tablestock.table.schema.indexes import Sorted, declared
from tablestock.web import search
from tablestock.web.access import is_staff
from tablestock.web.forms import entity_form
from tablestock.web.labels import label_for


class Hooks(Generic[E]):
    repository: Repository[E, ...]
    # The attributes that pages show and forms edit.
    fields: Sequence[str]
    # For a name whose plural is not its singular with an "s".
    plural = ""
    # The sorted index that orders the list until a visitor picks another, such as "-by_date".
    default_index = ""

    def can_view(self, request: HttpRequest, parent_id: str) -> bool:
        """Who may open any of the pages. `parent_id` is "" for an independent entity."""
        return True

    def can_change(self, request: HttpRequest, parent_id: str) -> bool:
        """Who may create, edit and delete."""
        return is_staff(request)

    def entity_is_visible(self, request: HttpRequest, entity: E) -> bool:
        """To a visitor for whom this is false, neither the entity nor its children exist."""
        return True

    def entity_is_listed(self, request: HttpRequest, entity: E) -> bool:
        """Whether lists, searches and choices show it."""
        return self.entity_is_visible(request, entity)

    def listing(self, request: HttpRequest, parent_id: str) -> Listing[E]:
        """What the list page shows, and reads through where no index answers a search."""
        if isinstance(self.repository, Independents):
            return self.repository.all()
        assert isinstance(self.repository, Children)
        return self.repository.of(parent_id)

    def listing_for_search(
        self, request: HttpRequest, parent_id: str, query: str
    ) -> Listing[E] | None:
        """What an index finds, or `None` if there is none to ask."""
        # An index would show what a site's own listing leaves out.
        if overrides(self, "listing"):
            return None
        hits = search.hits_for(self.repository, query)
        return None if hits is None else hits.where(lambda hit: hit.parent_id == parent_id)

    def sort_indexes(self, request: HttpRequest) -> Mapping[str, Sorted]:
        """The orders that the list offers, by label: those that hold all of it."""
        if overrides(self, "listing"):
            return {}
        return {
            label_for(index.name.removeprefix("by_")): index
            for index in declared(self.repository.entity_type)
            if isinstance(index, Sorted)
            and index.when is None
            and has_same_scope(self.repository, index)
        }

    def context_for_list(self, request: HttpRequest, page: Page[E]) -> dict[str, Any]:
        """More for the list template."""
        return {}

    def detail_context(self, request: HttpRequest, entity: E) -> dict[str, Any]:
        """More for the detail template."""
        return {}

    def reference_is_allowed(self, request: HttpRequest, name: str, target: Entity) -> bool:
        """Whether a form may choose this target. A link's two ends are `parent_id` and `id`."""
        return True

    def create_form(self) -> type[forms.Form]:
        """The create page's form, less the ID. Extra fields reach `create` in `data`."""
        return entity_form(self.repository.entity_type, self.fields)

    def create(self, request: HttpRequest, entity: E, data: dict[str, Any]) -> None:
        self.repository.create(entity)

    def edit_form_for(self, request: HttpRequest, entity: E) -> type[forms.Form]:
        """The edit page's form. Fields that are no attributes reach `save_edited` in `data`."""
        return entity_form(self.repository.entity_type, self.fields)

    def save_edited(
        self, request: HttpRequest, entity: E, changes: dict[str, Any], data: dict[str, Any]
    ) -> E:
        """Store the changed attributes. After a `Conflict` it is called with the newer entity.

        A form that is sent again brings no changes, so that work after the write can be finished.
        """
        return self.repository.merge(entity, **changes) if changes else entity

    def delete(self, request: HttpRequest, entity: E) -> E | None:
        """Delete the entity. An override that keeps it instead returns it."""
        self.repository.delete(entity)
        return None

    def set_aside_as(self, entity: E) -> str:
        """A word such as "closed" for an entity that `delete` has kept, and otherwise ""."""
        return ""


def overrides(pages: Hooks[Any], *names: str) -> bool:
    """Whether the site has its own version of any of these hooks."""
    return any(getattr(type(pages), name) is not getattr(Hooks, name) for name in names)


def has_same_scope(repository: Repository[E, ...], index: Sorted) -> bool:
    """Whether the index has one list for each list page: for each parent, or else just one."""
    if isinstance(repository, Children):
        return index.within is not None and index.within.attribute == "parent_id"
    return index.within is None
