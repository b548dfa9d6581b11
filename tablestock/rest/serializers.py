"""Serializers: one that drops no input in silence, and one that is derived from an entity."""

from collections.abc import Callable, Mapping
from itertools import islice
from typing import Any

from rest_framework import serializers
from rest_framework.fields import Field

from tablestock import transaction
from tablestock.rest.checks import check_meta
from tablestock.rest.fields import AttributeField, is_present_value
from tablestock.table.repositories import Repository, repository_for
from tablestock.table.schema.entities import Entity, automatic
from tablestock.table.schema.fields import Reference, is_secret
from tablestock.web.access import access_for, read_once, scoped

AnyField = Field[Any, Any, Any, Any]

_MOST_NAMED = 20


# These have no docstrings, which drf-spectacular would publish as their subclasses' own.
class StrictSerializer(serializers.Serializer[Any]):
    def to_internal_value(self, data: Any) -> Any:
        """It refuses a name that it does not know, and a new value for one that is read-only."""
        if isinstance(data, Mapping):
            found = ((name, self._fault(name, value)) for name, value in data.items())
            if faults := dict(islice((it for it in found if it[1]), _MOST_NAMED)):
                raise serializers.ValidationError(faults)
        return super().to_internal_value(data)

    def _fault(self, name: str, value: Any) -> str:
        if name not in self.fields:
            taken = ", ".join(name for name, it in self.fields.items() if not it.read_only)
            return f"There is no field {name}. " + (f"These can be sent: {taken}." if taken else "")
        if self.fields[name].read_only and not self._is_so_already(name, value):
            return f"{name} cannot be set."
        return ""

    def _is_so_already(self, name: str, value: Any) -> bool:
        """So that what was read can be sent back."""
        return is_present_value(self.fields[name], self.instance, value)


class EntitySerializer(StrictSerializer):
    Meta: Any
    # Called with the new entity, inside the transaction that creates it.
    with_create: Callable[[Entity], None] | None = None

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        check_meta(cls)

    @property
    def entity_type(self) -> type[Entity]:
        kind: type[Entity] = self.Meta.entity
        return kind

    @property
    def fixed(self) -> Mapping[str, Any]:
        """The values that the tenant and the address give, and no body can."""
        request = self.context.get("request")
        if "fixed" in self.context or request is None:
            return dict(self.context.get("fixed", {}))
        return access_for(self.entity_type).scope(request)

    @property
    def repository(self) -> Repository[Any, ...]:
        kind = self.entity_type
        held = {name: it for name, it in self.fixed.items() if name not in kind.key.parts}
        return scoped(repository_for(kind), held)

    def get_fields(self) -> dict[str, AnyField]:
        declared, kind = super().get_fields(), self.entity_type
        names = getattr(self.Meta, "fields", None)
        if names in (None, serializers.ALL_FIELDS):
            names = _shown_by_default(kind)
        left_out, options = (getattr(self.Meta, it, {}) for it in ("exclude", "extra_kwargs"))
        read_only = getattr(self.Meta, "read_only_fields", ())
        known = {*kind.key.parts, *kind.own_attributes(), *declared}
        if unknown := sorted({*names, *left_out, *options, *read_only} - known):
            raise TypeError(f"{kind.__name__} has no attribute {unknown[0]!r}.")
        return {
            name: self._held_to_entity(
                name, declared[name] if name in declared else self._field_for(name, options)
            )
            for name in dict.fromkeys([*kind.key.parts, *names, *declared])
            if name not in left_out
        }

    def _field_for(self, name: str, options: Mapping[str, Any]) -> AttributeField:
        kind, given = self.entity_type, options.get(name, {})
        attribute = kind.own_attributes().get(name)
        read_only = bool(
            name in (*automatic(kind), *getattr(self.Meta, "read_only_fields", ()))
            or getattr(attribute, "guarded", False)
            or (name == "id" and kind.key.auto_id)
            or given.get("read_only")
        )
        needed = name in kind.key.parts or getattr(attribute, "required", False)
        has_default = "default" in given or getattr(attribute, "default_for_new", None) is not None
        required = needed and not (read_only or has_default)
        return AttributeField(kind, name, **{"required": required, **given, "read_only": read_only})

    def _held_to_entity(self, name: str, field: AnyField) -> AnyField:
        """However a field was declared, it shows no secret and moves no entity."""
        kind = self.entity_type
        source, _, below = str(field.source or name).partition(".")
        nested = isinstance(field, serializers.BaseSerializer)
        readable = isinstance(field, EntitySerializer) and field.read_only
        if target_of(kind, source) and (below or (nested and not readable)):
            raise TypeError(
                f"{kind.__name__}.{source} is an ID. To show its target, make {name} an "
                f"EntitySerializer with source={source!r} and read_only=True."
            )
        if source in self.fixed or (source in kind.key.parts and isinstance(self.instance, Entity)):
            field.read_only, field.required = True, False
        if source in kind.own_attributes() and is_secret(kind.own_attributes()[source]):
            if field.read_only:
                raise TypeError(
                    f"{kind.__name__}.{source} can be neither shown nor set. Leave it out."
                )
            field.write_only = True
        return field

    def get_attribute(self, instance: Any) -> Any:
        """Nested for a reference, it shows the target, or null if this visitor may not see that."""
        value = super().get_attribute(instance)
        if not isinstance(value, str):
            return value
        if (request := self.context.get("request")) is None:
            return repository_for(self.entity_type).get_or_none(value) if value else None
        access = access_for(self.entity_type)
        target = read_once(request, self.entity_type, value) if value else None
        seen = target and access.allows(request, "view") and access.shows(request, target)
        return target if seen else None

    def _is_so_already(self, name: str, value: Any) -> bool:
        field = self.fields[name]
        if field.source in self.fixed and not self.instance:
            return is_present_value(field, self.fixed, value)
        return super()._is_so_already(name, value)

    def to_internal_value(self, data: Any) -> Any:
        values = super().to_internal_value(data)
        self._check_references(values if self.instance else {**values, **self.fixed})
        return values

    def _check_references(self, values: Mapping[str, Any]) -> None:
        """A target that the visitor may not choose reads as one that does not exist."""
        if (request := self.context.get("request")) is None:
            return
        kind, faults = self.entity_type, {}
        access = access_for(kind)
        # The view has asked about what the tenant and the parent in the address are.
        vetted = {*access.scope(request), *({"parent_id"} & self.fixed.keys())}
        for name, id in values.items():
            target = target_of(kind, name)
            if target and id and name not in vetted and id != getattr(self.instance, name, ""):
                found = repository_for(target).get_or_none(id)
                if not (found and access.may_refer(request, name, found)):
                    faults[name] = f"That {target.noun()} does not exist."
        if faults:
            raise serializers.ValidationError(faults)

    def new_entity(self, values: Mapping[str, Any]) -> Any:
        """Not yet stored. For a request that is sent again, it is the same entity."""
        kind, token = self.entity_type, self.context.get("token", "")
        given = {name: it for name, it in self._stored(values).items() if it is not None}
        automatic_id = {"id": token} if kind.key.auto_id else {}
        entity = kind(**automatic_id | given | dict(self.fixed))
        if token and kind.key.table.ours:
            entity.life = token
        return entity

    def create(self, validated_data: dict[str, Any]) -> Any:
        entity = self.new_entity(validated_data)
        with transaction():
            entity = self.repository.create(entity, token=self.context.get("token", ""))
            if self.with_create:
                self.with_create(entity)
        return entity

    def _stored(self, values: Mapping[str, Any]) -> Mapping[str, Any]:
        kind = self.entity_type
        if others := sorted(values.keys() - {*kind.key.parts, *kind.own_attributes()}):
            raise TypeError(
                f"{kind.__name__} has no attribute {others[0]!r}. Give the field a source, or take "
                f"its value out in {type(self).__name__}.validate."
            )
        return values

    def changes(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """Those that were not just sent back, and so are to be written."""
        entity: Any = self.instance
        values = self._stored(values)
        changed = {name: it for name, it in values.items() if it is not getattr(entity, name)}
        # Of several requests with one ETag only one may succeed, even if it changes nothing.
        return changed or (dict(values) if entity.key.table.ours else {})

    def update(self, instance: Any, validated_data: dict[str, Any]) -> Any:
        values = self.changes(validated_data)
        return self.repository.update(instance, **values) if values else instance


def _shown_by_default(entity_type: type[Entity]) -> list[str]:
    ours = entity_type.key.table.ours
    return [
        name
        for name, it in entity_type.own_attributes().items()
        if not (is_secret(it) or (ours and it.attr_name.startswith("ts_")))
    ]


def target_of(entity_type: type[Entity], name: str) -> type[Entity] | None:
    """The type whose ID this attribute, or this part of the key, holds."""
    if isinstance(attribute := entity_type.own_attributes().get(name), Reference):
        return attribute.target
    return {"parent_id": entity_type.key.parent, "id": entity_type.key.target}.get(name)
