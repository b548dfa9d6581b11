"""The viewset of an entity."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from inspect import signature
from typing import Any, ClassVar, Generic, cast
from urllib.parse import quote

from django.core.exceptions import ImproperlyConfigured
from django.urls import URLPattern
from django.utils.functional import cached_property
from rest_framework.exceptions import ValidationError
from rest_framework.permissions import DjangoModelPermissions
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.routers import SimpleRouter
from rest_framework.serializers import BaseSerializer
from rest_framework.viewsets import ViewSetMixin

from tablestock import retrying
from tablestock.rest import pagination
from tablestock.rest.checks import check_viewset
from tablestock.rest.errors import Problem
from tablestock.rest.fields import AttributeField
from tablestock.rest.filters import Filters, nothing
from tablestock.rest.idempotency import Once
from tablestock.rest.openapi import ApiSchema
from tablestock.rest.serializers import EntitySerializer
from tablestock.rest.views import JsonView
from tablestock.table.errors import Conflict, InUse, Invalid, NotFound
from tablestock.table.reading.paging import Listing
from tablestock.table.repositories import E, Repository, repository_for
from tablestock.web.access import Access, Right, access_for, read_once, scoped
from tablestock.web.errors import in_words
from tablestock.web.links import IdConverter, slug

_IDS = IdConverter()


class EntityViewSet(ViewSetMixin, JsonView, Generic[E]):
    """Set `repository`, and `fields` or `serializer_class`. Mount it with `urls()`."""

    repository: Repository[E, ...]
    fields: Sequence[str] | None = None
    read_only_fields: Sequence[str] = ()
    # The order of a list that asks for none, such as "-created", where an index has it.
    ordering = ""
    # The indexes that hold only some of the entities, by what `?list=` calls them.
    lists: ClassVar[Mapping[str, Any]] = {}
    lookup_value_regex = "[^/]+"

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        check_viewset(cls, EntityViewSet)
        if not hasattr(cls, "repository"):
            return
        kind, own = cls.repository.entity_type, vars(cls)
        # For DRF's own routers.
        cls.lookup_url_kwarg = _in_url(kind.key.parts[-1]) if kind.key.parts else None
        if "serializer_class" not in own and (cls.serializer_class is None or "fields" in own):
            options = {
                "entity": kind,
                "fields": cls.fields,
                "read_only_fields": cls.read_only_fields,
            }
            members = {"Meta": type("Meta", (), options)}
            # It names a part of the OpenAPI schema, and an entity can have several viewsets.
            name = f"{cls.__name__.removesuffix('ViewSet') or kind.__name__}Serializer"
            cls.serializer_class = type(name, (EntitySerializer,), members)

    @classmethod
    def urls(cls, *given: str) -> tuple[list[URLPattern], None, None]:
        """`given` are the parts of the key that the path above holds. `parent_id` always is."""
        kind = cls.repository.entity_type
        parts = [it for it in kind.key.parts if it not in (*given, "parent_id")]
        router = _Router("/".join(f"<entity_id:{_in_url(it)}>" for it in parts) or "-")
        router.register("", cls, f"api-{slug(kind)}")
        return cast(list[URLPattern], router.urls), None, None

    @property
    def entity_type(self) -> type[E]:
        return self.repository.entity_type

    @property
    def access(self) -> Access[E]:
        return access_for(self.entity_type)

    @cached_property
    def fixed(self) -> dict[str, Any]:
        """What every entity here has: the tenant's values, and those in the path."""
        if getattr(self, "swagger_fake_view", False):
            return cast(ApiSchema, self.schema).fixed_values(self.entity_type)
        scope, fixed = dict(self.access.scope(self.request)), {}
        for name in dict.fromkeys(
            [*self.entity_type.key.parts, *self.entity_type.own_attributes()]
        ):
            if _in_url(name) in self.kwargs:
                fixed[name] = self._from_path(name)
                if scope.get(name, fixed[name]) != fixed[name]:
                    raise self._missing()
        return fixed | scope

    def _from_path(self, name: str) -> Any:
        text, match = str(self.kwargs[_in_url(name)]), self.request.resolver_match
        if not (match and f"<entity_id:{_in_url(name)}>" in match.route):
            text = _IDS.to_python(text)
        field = AttributeField(self.entity_type, name)
        try:
            # Text is not checked, since another program's key need not keep our limits.
            return text if field.wanted == "text" else field.from_text(text)
        except ValidationError:
            raise self._missing() from None

    def _missing(self) -> NotFound:
        return NotFound(self.entity_type, ())

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        method = str(request.method).lower()
        handler = getattr(self, method, self.http_method_not_allowed)
        # DRF's manual writes an action as `def close(self, request, pk=None)`.
        if "pk" in (named := signature(handler).parameters) and "pk" not in kwargs:
            path = {name: it for name, it in kwargs.items() if name in named}
            pk = self.fixed.get(self.entity_type.key.parts[-1])
            setattr(self, method, lambda request, **_: handler(request, pk=pk, **path))

    def get_permissions(self) -> Any:
        permissions = super().get_permissions()
        if any(isinstance(it, DjangoModelPermissions) for it in permissions):
            raise ImproperlyConfigured(
                f"Give {type(self).__name__} permission_classes without DjangoModelPermissions, "
                "which needs a model. It asks for Django's permissions by itself."
            )
        return permissions

    def check_permissions(self, request: Request) -> None:
        super().check_permissions(request)
        offered = str(request.method).lower() in self.http_method_names
        if offered and self.action not in (None, "metadata"):
            self.check_access(request)

    def check_access(self, request: Request) -> None:
        """Ask the entity's `Access`. An action of your own that writes needs `can_change`."""
        rights: dict[str, Right] = {"create": "add", "destroy": "delete"}
        reads = request.method in ("GET", "HEAD")
        right = "view" if reads else rights.get(self.action, "change")
        parent = self.entity_type.key.parent
        # Before the scope, which may count on somebody being signed in.
        parent_id = self._from_path("parent_id") if parent and "parent_id" in self.kwargs else ""
        if parent and not parent_id and self.access.allows(request, "view"):
            parent_id = self.fixed.get("parent_id", "")
        if not self.access.allows(request, right, parent_id):
            self.permission_denied(request, "Your account does not have the right to this.")
        if parent and not parent_id:
            raise ImproperlyConfigured(f"Mount {type(self).__name__} under a path with parent_id.")
        if parent and not self.access.shows_parent(request, parent_id):
            raise NotFound(parent, (parent_id,))

    def get_serializer_context(self) -> dict[str, Any]:
        return {**super().get_serializer_context(), "fixed": self.fixed}

    @cached_property
    def filters(self) -> Filters:
        fields = cast(EntitySerializer, self.get_serializer()).fields
        shown = [str(it.source) for it in fields.values() if not it.write_only]
        return Filters(scoped(self.repository, self.fixed), self.lists, self.fixed, shown)

    @property
    def lists_by_index(self) -> bool:
        return type(self).get_listing is EntityViewSet.get_listing

    @property
    def query(self) -> dict[str, str]:
        """The query string, without what pagination and DRF itself read."""
        given = self.request.query_params
        query = {it: given[it] for it in given if it not in (*pagination.PARAMETERS, "format")}
        if twice := [name for name in query if len(given.getlist(name)) > 1]:
            raise Invalid.of({twice[0]: f"Give {twice[0]} once."})
        return query

    def get_listing(self) -> Listing[E]:
        """What the query string asks for, before the visitor's `Access` leaves some out."""
        query = self.query
        way = self.filters.choose(query, self.ordering)
        for kind, id in self.filters.targets(way, query):
            # The cursors of a hidden target's list would tell how long it is.
            target = repository_for(kind).get_or_none(id)
            if not (target and access_for(kind).shows(self.request, target)):
                return nothing()
        return self.filters.listing(way, query, self.ordering)

    def get_object(self) -> E:
        parts = self.entity_type.key.parts
        if lacking := [name for name in parts if name not in self.fixed]:
            raise ImproperlyConfigured(f"The path of {type(self).__name__} needs {lacking[0]}.")
        entity = self.find(*(self.fixed[name] for name in parts))
        if entity is None or any(getattr(entity, n) != it for n, it in self._held.items()):
            raise self._missing()
        self.check_object_permissions(self.request, entity)
        return entity

    @property
    def _held(self) -> dict[str, Any]:
        """Not the key's parts, which another program's key may spell in another case."""
        return {n: it for n, it in self.fixed.items() if n not in self.entity_type.key.parts}

    def find(self, *ids: Any) -> E | None:
        """The entity with these IDs, if it exists for this visitor."""
        try:
            entity = self.repository.get_or_none(*ids)
        except Invalid:
            return None
        return entity if entity and self.access.shows(self.request, entity) else None

    def get_queryset(self) -> Any:
        """The list as this visitor gets it."""
        listing = self.get_listing().where(lambda entity: self.access.lists(self.request, entity))
        # A page reads on past what is hidden, or its having a cursor would tell what is there.
        return replace(listing, _mixed=True)

    def list(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        page = self.paginate_queryset(self.get_queryset())
        if not page:
            self._check_parent()
        return self.get_paginated_response(self.get_serializer(page, many=True).data)

    def _check_parent(self) -> None:
        """A list under something that does not exist is not just empty."""
        parent = self.entity_type.key.parent
        checked = getattr(self.entity_type.key, "checked", False)
        if parent and checked and not read_once(self.request, parent, self.fixed["parent_id"]):
            raise NotFound(parent, (self.fixed["parent_id"],))

    def retrieve(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        return self.respond(self.get_object())

    def create(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        def make(token: str) -> E:
            context = self.get_serializer_context() | {"token": token}
            serializer = self.get_serializer(data=request.data, context=context)
            serializer.is_valid(raise_exception=True)
            if isinstance(serializer, EntitySerializer):
                serializer.with_create = self._once.record
            self.perform_create(serializer)
            return cast(E, serializer.instance)

        return self.once(make)

    def perform_create(self, serializer: BaseSerializer[Any]) -> None:
        serializer.save()

    def update(
        self, request: Request, *args: Any, partial: bool = False, **kwargs: Any
    ) -> Response:
        def change(entity: E) -> Response:
            self.check_etag(entity)
            if not request.data:
                raise Invalid("The body names nothing to change.")
            serializer = self.get_serializer(entity, data=request.data, partial=partial)
            serializer.is_valid(raise_exception=True)
            self.perform_update(serializer)
            return self.respond(cast(E, serializer.instance))

        return self._on_latest(change)

    def partial_update(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        return self.update(request, partial=True)

    def perform_update(self, serializer: BaseSerializer[Any]) -> None:
        serializer.save()

    def destroy(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        def delete(entity: E) -> Response:
            # Our own mark moves the version, and must not stop us from finishing the job.
            if not entity.deleting:
                self.check_etag(entity)
            kept = self.perform_destroy(entity)
            return self.respond(kept) if kept else Response(status=204)

        try:
            return self._on_latest(delete)
        except InUse:
            # Its own message names what uses it, which this visitor may have no right to see.
            noun = self.entity_type.noun()
            raise Problem(409, f"This {noun} is in use. Remove what uses it.") from None

    def _on_latest(self, write: Callable[[E], Response]) -> Response:
        """Again if another write gets in between. An ETag is then stale, but `*` is not."""

        def attempt() -> Response:
            entity = self.get_object()
            try:
                return write(entity)
            except Conflict as error:
                if self.get_object().stamp == entity.stamp:
                    raise Problem(409, in_words(error), fields=error.fields) from None
                raise

        return retrying(attempt, f"the {self.entity_type.noun()}")

    def perform_destroy(self, instance: E) -> E | None:
        """An override that keeps the entity instead returns it."""
        self.repository.delete(instance)
        return None

    def represent(self, entity: E) -> Any:
        return self.get_serializer(entity).data

    def respond(self, entity: E, status: int = 200) -> Response:
        return Response(self.represent(entity), status, headers={"ETag": f'"{entity.stamp}"'})

    def check_etag(self, entity: E) -> None:
        """428 without `If-Match`, and 412 with the present values if that is stale."""
        if not (given := self.request.headers.get("If-Match", "").strip()):
            raise Problem(428, f"Send the ETag of this {entity.noun()} in If-Match.")
        # A proxy that compresses a reply makes its ETag weak.
        stamps = {tag.strip().removeprefix("W/").strip('"') for tag in given.split(",")}
        if given != "*" and entity.stamp not in stamps:
            raise Problem(
                412,
                f"This {entity.noun()} has changed since it was read. Nothing was saved.",
                headers={"ETag": f'"{entity.stamp}"'},
                current=self.represent(entity),
            )

    @cached_property
    def _once(self) -> Once:
        return Once(self.request)

    def once(self, make: Callable[[str], E]) -> Response:
        """201 with `make(token)`, which must store nothing twice for one token, a ULID."""
        made = self._once.run(make)
        entity = self.find(*made) if isinstance(made, tuple) else cast(E, made)
        if entity is None:
            raise Problem(409, "This request was carried out before, and what it made is gone.")
        response = self.respond(entity, 201)
        if isinstance(made, tuple):
            response["Idempotent-Replayed"] = "true"
        if not self.detail:
            response["Location"] = self.location_of(entity)
        return response

    def location_of(self, entity: E) -> str:
        pairs = zip(entity.key.parts, entity.ids, strict=True)
        ids = [id for name, id in pairs if name != "parent_id" and _in_url(name) not in self.kwargs]
        below = "".join(f"{quote(_IDS.to_url(id), safe='')}/" for id in ids)
        return self.request.build_absolute_uri(f"{quote(self.request.path)}{below}")


class _Router(SimpleRouter):
    def __init__(self, lookup: str) -> None:
        super().__init__(use_regex_path=False)
        self._lookup = lookup

    def get_lookup_regex(self, viewset: Any, lookup_prefix: str = "") -> str:
        return self._lookup


def _in_url(name: str) -> str:
    """Django and DRF have their own meanings for some keywords of a view."""
    return f"{name}_" if name in ("request", "format", "version", "self") else name
