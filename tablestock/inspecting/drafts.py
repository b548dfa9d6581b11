"""Making a draft, and trying it on the sample until each row has exactly one class."""

from collections.abc import Iterable, Sequence
from itertools import combinations, count
from typing import Any

from tablestock.inspecting import names, samples, source, workbench
from tablestock.inspecting.kinds import Kinds
from tablestock.inspecting.samples import Sample
from tablestock.inspecting.templates import Model
from tablestock.table.schema.checks import overlap
from tablestock.table.schema.entities import Entity
from tablestock.table.schema.tables import declared_tables

# Rows whose keys follow no pattern end up in one class, rather than take for ever.
MAX_ATTEMPTS = 8


def draft_of(table_name: str, rows: int = samples.ROWS) -> str:
    """The source of a models module for a table, from up to `rows` of its rows."""
    return draft([samples.of_table(table_name, rows)])


def draft_of_model(document: object) -> str:
    """The same for the tables of a Workbench model. Raises ValueError if it is not one."""
    return draft([samples.of_model(table) for table in workbench.tables(document)])


def draft(tables: Sequence[Sample]) -> str:
    taken = names.module_names()
    variables = names.table_variables(tables, taken)
    return source.module([_table(*each, taken) for each in zip(tables, variables, strict=True)])


def _table(sample: Sample, variable: str, taken: set[str]) -> source.TableSource:
    kinds = Kinds(sample)
    for attempt in count():
        if attempt == MAX_ATTEMPTS:
            kinds.merge(*kinds.all)
        models = sorted((Model(kind, kinds) for kind in kinds.all), key=Model.position)
        names.Namer(sample, models, set(taken)).name_all(variable)
        classes = dict(zip(models, _load(sample, variable, models), strict=True))
        if not (_simplify(classes) or _separate(classes) or _rank(kinds, classes)):
            break
    models = _in_order_of_use(models)
    claims = [len(_claimed(each, sample.rows)) for each in _load(sample, variable, models)]
    taken.update(name for model in models for name in (model.name, model.repository))
    return source.TableSource(sample, variable, models, claims)


def _load(sample: Sample, variable: str, models: Sequence[Model]) -> list[type[Entity]]:
    """The draft's own classes, of which the project keeps no trace."""
    namespace: dict[str, Any] = {"__name__": "draft"}
    uncounted = source.TableSource(sample, variable, models, [0] * len(models))
    try:
        exec(source.module([uncounted]), namespace)
    finally:
        if variable in namespace:
            declared_tables.remove(namespace[variable])
    return [namespace[model.name] for model in models]


def _claimed(entity_type: type[Entity], rows: Iterable[Any]) -> list[Entity]:
    return [entity for row in rows if (entity := entity_type.from_item(row)) is not None]


def _simplify(classes: dict[Model, type[Entity]]) -> bool:
    """Give a plainer key to each class that misses rows of its own. Says whether one did."""
    failing = [
        model.kind
        for model, entity_type in classes.items()
        if len(_claimed(entity_type, model.kind.rows)) < len(model.kind.rows)
    ]
    return sum(kind.simplify() for kind in failing) > 0


def _overlapping(classes: dict[Model, type[Entity]]) -> list[tuple[Model, Model]]:
    pairs = combinations(classes, 2)
    return [(one, other) for one, other in pairs if overlap(classes[one], classes[other])]


def _separate(classes: dict[Model, type[Entity]]) -> bool:
    """Keep separators out of the values that could make one key look like another's."""
    return sum(one.kind.keep_apart(other.kind) for one, other in _overlapping(classes)) > 0


def _rank(kinds: Kinds, classes: dict[Model, type[Entity]]) -> bool:
    """Where two classes could claim one row, let the wider yield. Says whether any were merged."""
    for one, other in _overlapping(classes):
        narrow, wide = sorted((one, other), key=Model.precision, reverse=True)
        if _claimed(classes[narrow], wide.kind.rows):
            if one.kind in kinds.all and other.kind in kinds.all:
                kinds.merge(one.kind, other.kind)
        else:
            wide.unless.append(narrow)
    return len(kinds.all) < len(classes)


def _in_order_of_use(models: Sequence[Model]) -> list[Model]:
    """As they are, except that a class comes after those that it names."""
    ordered: dict[Model, None] = {}

    def add(model: Model) -> None:
        for earlier in model.unless:
            if earlier not in ordered:
                add(earlier)
        ordered[model] = None

    for model in models:
        add(model)
    return list(ordered)
