"""A draft as Python source.

What comes from a table is untrusted. It enters the source only as a name from `names`, through
`literal`, or through `comment`.
"""

import textwrap
from collections.abc import Iterator, Sequence

from tablestock.inspecting.identifiers import sounds_secret
from tablestock.inspecting.samples import Sample, keys_by_role
from tablestock.inspecting.templates import Index, Model, Part, Value
from tablestock.inspecting.workbench import Json

WIDTH = 100


def literal(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{literal(key)}: {literal(it)}" for key, it in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(literal, value))}]"
    if isinstance(value, tuple):
        return f"({', '.join(map(literal, value))}{',' * (len(value) == 1)})"
    text = repr(value)
    return f'"{text[1:-1]}"' if isinstance(value, str) and not {'"', "'"} & set(value) else text


def comment(text: str, indent: str = "") -> list[str]:
    shown = "".join(mark if mark.isprintable() else "?" for mark in text)
    return [f"{indent}# {line}" for line in textwrap.wrap(shown, WIDTH - 2 - len(indent))]


def _call(start: str, arguments: Sequence[str], indent: str = "") -> list[str]:
    """On one line if it fits, and otherwise as a formatter would break it."""
    joined, inner = ", ".join(arguments), f"{indent}    "
    if len(line := f"{indent}{start}({joined})") <= WIDTH:
        return [line]
    fits = len(inner + joined) <= WIDTH
    lines = [inner + joined] if fits else [f"{inner}{argument}," for argument in arguments]
    return [f"{indent}{start}(", *lines, f"{indent})"]


def _keywords(options: Json) -> list[str]:
    return [f"{name}={literal(value)}" for name, value in options.items()]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def module(tables: Sequence["TableSource"]) -> str:
    imported = sorted({name for table in tables for name in table.imports})
    line = f"from tablestock import {', '.join(imported)}"
    imports = ["from tablestock import (", *(f"    {name}," for name in imported), ")"]
    lines = [
        '"""Drafted by inspect_table. Check each guess, and rename classes and fields freely."""',
        "",
        *([line] if len(line) <= WIDTH else imports),
    ]
    for table in tables:
        lines += ["", *table.lines]
    return "\n".join(lines) + "\n"


class TableSource:
    def __init__(
        self, sample: Sample, variable: str, models: Sequence[Model], claims: Sequence[int]
    ) -> None:
        self._sample, self._variable = sample, variable
        self.imports = {"Entity", "Rows", "Table"}
        self.lines = [*self._summary(len(sample.rows) - sum(claims)), *self._table()]
        for model, claimed in zip(models, claims, strict=True):
            self.lines += ["", "", *self._class(model, claimed)]
        self.lines += ["", "", *(f"{it.repository} = Rows({it.name})" for it in models)]

    def _summary(self, unclaimed: int) -> Iterator[str]:
        sample, rows = self._sample, counted(len(self._sample.rows), "row")
        read = f"all {rows}" if sample.whole else f"a sample of {rows}, which may lack rare kinds"
        if sample.rows:
            yield from comment(f"From {read}. Rows that no class claims: {unclaimed:,}.")
        else:
            yield from comment("The table has no rows, so this comes from its description alone.")
        if empty := [facet.name for facet in sample.facets if not facet.items and sample.rows]:
            yield from comment(f"These facets have no rows to draft from: {', '.join(empty)}.")

    def _table(self) -> list[str]:
        sample = self._sample
        arguments = [literal(sample.name), *_keywords(_keys(sample.description))]
        entries = [f"{literal(it['IndexName'])}: {self._table_index(it)}" for it in sample.indexes]
        if len(indexes := f"indexes={{{', '.join(entries)}}}") > WIDTH - 5:
            indexes = "\n    ".join(["indexes={", *(f"    {entry}," for entry in entries), "}"])
        types = {name: it for name, it in sample.key_types.items() if it != "S"}
        arguments += [indexes] * bool(entries) + _keywords(_given(types=types, ttl=sample.ttl))
        return _call(f"{self._variable} = Table", arguments)

    def _table_index(self, index: Json) -> str:
        keys, projection = list(_keys(index).values()), index["Projection"]
        local = index in self._sample.description.get("LocalSecondaryIndexes", ())
        whole = projection["ProjectionType"] == "ALL"
        if whole and not local and len(keys) == len(index["KeySchema"]):
            return literal(tuple(keys))
        self.imports.add(kind := "LocalIndex" if local else "GlobalIndex")
        projects = {} if whole else {"projects": projection.get("NonKeyAttributes", [])}
        return f"{kind}({', '.join([*map(literal, keys[local:]), *_keywords(projects)])})"

    def _class(self, model: Model, claimed: int) -> Iterator[str]:
        indent, kind = "    ", model.kind
        yield f"# Claims {counted(claimed, 'row')}."
        yield f"class {model.name}(Entity):"
        if model.version:
            yield from comment(
                "Guess: every program raises this version with each write. If one does not, "
                "remove version= and declare it as a field.",
                indent,
            )
        options = _templates(model, self._sample.description) | _given(
            where=kind.where, version=model.version
        )
        unless = [f"unless=[{', '.join(it.name for it in model.unless)}]"] * bool(model.unless)
        yield from _call(f"key = {self._variable}.keyed", _keywords(options) + unless, indent)
        yield ""
        for value in model.values:
            yield from self._field(model, value, indent)
        if model.left_out:
            rare = counted(model.left_out, "rarer attribute")
            yield from comment(
                f"Not declared: {rare}. Writes keep them, and JSON leaves them out.", indent
            )
        if model.indexes:
            yield ""
        for index in model.indexes:
            yield from self._index(model, index, indent)

    def _field(self, model: Model, value: Value, indent: str) -> list[str]:
        self.imports.add(kind := value.guess.type.__name__)
        arguments = [literal(value.stored)] * bool(value.stored) + _keywords(value.guess.options)
        lines = _call(f"{value.name}: {kind} = {kind}", arguments, indent)
        notes = [value.guess.note]
        if not value.stored and not value.label:
            notes.append(f"Guess: its name. Only {value.attribute} holds it.")
        if sounds_secret(value.name) and value.stored not in model.shapes:
            notes.append("Add secret=True to keep it out of JSON and pages.")
        said = comment(" ".join(filter(None, notes)), indent)
        if len(lines) == len(said) == 1 and len(line := f"{lines[0]}  {said[0].lstrip()}") <= WIDTH:
            return [line]
        return said + lines

    def _index(self, model: Model, index: Index, indent: str) -> Iterator[str]:
        options = _templates(model, index.description, skip=self._sample.keys)
        arguments = [literal(index.description["IndexName"]), *_keywords(options)]
        if index.when:
            name, mark = index.when[0].name, index.when[1]
            flag = name if mark else f"not {name}"
            test = flag if isinstance(mark, bool) else f"{name} == {literal(mark)}"
            arguments.append(f"when=lambda {name}: {test}")
            yield from comment("Guess: the condition, as only such rows are in the index.", indent)
        elif missing := model.missing_from(index):
            yield from comment(
                f"It lacks {len(missing):,} of these rows. Each new row will be in it, unless you "
                "add when=.",
                indent,
            )
        yield from _call(f"{index.name} = {self._variable}.index", arguments, indent)


def _given(**options: object) -> Json:
    return {name: value for name, value in options.items() if value}


def _one_or_several(values: Sequence[object]) -> object:
    return tuple(values) if values[1:] else values[0]


def _keys(owner: Json) -> Json:
    return {role: _one_or_several(names) for role, names in keys_by_role(owner).items()}


def _templates(model: Model, owner: Json, skip: Sequence[str] = ()) -> Json:
    def template(name: str) -> str | None:
        needed = name in model.templates and name not in skip
        return "".join(map(_piece, model.templates[name])) if needed else None

    found = {role: list(map(template, names)) for role, names in keys_by_role(owner).items()}
    return {role: _one_or_several(each) for role, each in found.items() if any(each)}


def _piece(piece: str | Part) -> str:
    if isinstance(piece, str):
        return piece.replace("{", "{{").replace("}", "}}")
    return f"{{{piece.value.name}:{piece.spec}}}" if piece.spec else f"{{{piece.value.name}}}"
