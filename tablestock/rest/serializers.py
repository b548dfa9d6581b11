"""Serializers: one that drops no input in silence, and one that is derived from an entity."""

from collections.abc import Mapping
from itertools import islice
from typing import Any

from rest_framework import serializers
from rest_framework.fields import Field

from tablestock.rest.fields import AttributeField, is_present_value
from tablestock.table.errors import AlreadyExists
from tablestock.table.repositories import Repository, repository_for
from tablestock.table.schema.entities import Entity, automatic
from tablestock.table.schema.fields import Reference, is_secret
from tablestock.web.access import access_for, scoped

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
    # It names the `entity`, and perhaps its `fields` and `read_only_fields`.
    Meta: Any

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

    def get_fields(self) -> dict[str, Field[Any, Any, Any, Any]]:
        declared, kind = super().get_fields(), self.entity_type
        attributes = kind.own_attributes()
        names = getattr(self.Meta, "fields", None)
        if names is None:
            ours = kind.key.table.ours
            names = [
                name
                for name, it in attributes.items()
                if not (is_secret(it) or (ours and it.attr_name.startswith("ts_")))
            ]
        fields = {}
        for name in dict.fromkeys([*kind.key.parts, *names, *declared]):
            if not (name in declared or name in attributes or name in kind.key.parts):
                raise TypeError(f"{kind.__name__} has no attribute {name!r}.")
            fields[name] = declared[name] if name in declared else self._field_for(name)
        return fields

    def _field_for(self, name: str) -> AttributeField:
        kind = self.entity_type
        attribute, in_key = kind.own_attributes().get(name), name in kind.key.parts
        secret = attribute is not None and is_secret(attribute)
        read_only = (
            name in (*self.fixed, *automatic(kind), *getattr(self.Meta, "read_only_fields", ()))
            or getattr(attribute, "guarded", False)
            or (in_key and isinstance(self.instance, Entity))
            or (name == "id" and kind.key.auto_id)
        )
        if read_only and secret:
            raise TypeError(f"{kind.__name__}.{name} can be neither shown nor set. Leave it out.")
        if read_only:
            return AttributeField(kind, name, read_only=True)
        needed = in_key or getattr(attribute, "required", False)
        required = needed and getattr(attribute, "default_for_new", None) is None
        return AttributeField(kind, name, required=required, write_only=secret)

    def _is_so_already(self, name: str, value: Any) -> bool:
        if name in self.fixed:
            return bool(value == self.fields[name].to_representation(self.fixed[name]))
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
        given = {name: value for name, value in values.items() if value is not None}
        automatic_id = {"id": token} if kind.key.auto_id else {}
        entity = kind(**automatic_id | given | dict(self.fixed))
        if token and kind.key.table.ours:
            entity.life = token
        return entity

    def create(self, validated_data: dict[str, Any]) -> Any:
        entity = self.new_entity(validated_data)
        try:
            return self.repository.create(entity, token=self.context.get("token", ""))
        except AlreadyExists as error:
            # Their row has no place for a token, and its automatic times differ at each sending.
            if error.current and not entity.key.table.ours:
                given = validated_data.keys()
                error.repeated = all(
                    getattr(error.current, it) == getattr(entity, it) for it in given
                )
            raise

    def changes(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """Those that were not just sent back, and so are to be written."""
        entity: Any = self.instance
        changed = {name: it for name, it in values.items() if it is not getattr(entity, name)}
        # Of several requests with one ETag only one may succeed, even if it changes nothing.
        return changed or (dict(values) if entity.key.table.ours else {})

    def update(self, instance: Any, validated_data: dict[str, Any]) -> Any:
        values = self.changes(validated_data)
        return self.repository.update(instance, **values) if values else instance


def target_of(entity_type: type[Entity], name: str) -> type[Entity] | None:
    """The type whose ID this attribute, or this part of the key, holds."""
    if isinstance(attribute := entity_type.own_attributes().get(name), Reference):
        return attribute.target
    return {"parent_id": entity_type.key.parent, "id": entity_type.key.target}.get(name)
