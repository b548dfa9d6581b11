"""A digest of what a function does, so that an index notices when one of its functions changes.

It comes from the source, since bytecode differs between two versions of Python on one table.
"""

import ast
import hashlib
import inspect
import re
from collections.abc import Callable, Iterator, Mapping
from datetime import date, timedelta
from decimal import Decimal
from enum import Enum, EnumType
from functools import cache, lru_cache, partial
from types import CodeType, FunctionType, ModuleType
from typing import Any

_parse = lru_cache(maxsize=8)(ast.parse)


def digest_of(function: Callable[..., Any]) -> str:
    """It covers the constants that the function names, and what it calls in its own package."""
    package = _package(getattr(function, "func", function).__module__)
    return hashlib.blake2b(ascii(_Walk(package).of(function)).encode(), digest_size=8).hexdigest()


def pin(function: Callable[..., Any]) -> None:
    """Read a function's source now, before a deployment can replace the file."""
    if isinstance(function, FunctionType):
        _body(function.__code__)


def _package(module: str | None) -> str:
    return (module or "").partition(".")[0]


class _Walk:
    def __init__(self, package: str) -> None:
        self._package = package
        self._seen: set[object] = set()

    def of(self, value: Any, names: tuple[str, ...] = ()) -> object:
        match inspect.unwrap(value) if callable(value) else value:
            case Enum():
                return self.of(value.value)
            case None | str() | bytes() | int() | float() | Decimal() | date() | timedelta():
                return repr(value)
            case slice() | range():
                return repr(value)
            case re.Pattern():
                return value.pattern
            case set() | frozenset():
                return sorted(map(ascii, map(self.of, value)))
            case list() | tuple() | EnumType():
                return list(map(self.of, value))
            case Mapping():
                return list(map(self.of, value.items()))
            case partial():
                return self.of([value.func, value.args, value.keywords])
            case FunctionType() as function if self._is_new(function, function.__module__):
                return self._of_function(function)
            case ModuleType() if self._is_new(value, value.__name__):
                return [self.of(vars(value).get(name)) for name in names]
        return getattr(value, "__name__", "")

    def _is_new(self, value: object, module: str) -> bool:
        new = _package(module) == self._package and value not in self._seen
        self._seen.add(value)
        return new

    def _of_function(self, function: FunctionType) -> object:
        names = tuple(sorted(set(_names(function.__code__))))
        closure = [cell.cell_contents for cell in function.__closure__ or ()]
        used = [function.__globals__[name] for name in names if name in function.__globals__]
        values = [*used, *closure, function.__defaults__, function.__kwdefaults__]
        return _body(function.__code__), [self.of(value, names) for value in values]


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names(inner)


@cache
def _body(code: CodeType) -> object:
    try:
        tree = _parse("".join(inspect.findsource(code)[0]))
    except (OSError, SyntaxError):
        return _bytecode(code)
    found = [_shape(node.body) for node in ast.walk(tree) if _defines(node, code)]  # type: ignore[attr-defined]
    return found or _bytecode(code)


def _defines(node: ast.AST, code: CodeType) -> bool:
    if not isinstance(node, ast.FunctionDef | ast.Lambda):
        return False
    first_line = min(it.lineno for it in (node, *getattr(node, "decorator_list", ())))
    parameters = tuple(it.arg for it in (*node.args.posonlyargs, *node.args.args))
    return (first_line, parameters) == (code.co_firstlineno, code.co_varnames[: code.co_argcount])


def _shape(node: Any) -> object:
    """Without positions, docstrings, or the empty fields that newer versions of Python add."""
    if isinstance(node, list):
        return [_shape(it) for it in node if not _is_docstring(it)]
    if not isinstance(node, ast.AST):
        return node
    fields = (value for _, value in ast.iter_fields(node))
    return type(node).__name__, [_shape(it) for it in fields if it is not None and it != []]


def _is_docstring(node: object) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _bytecode(code: CodeType) -> object:
    """For a function that was typed at a prompt, and so has no file."""
    plain = _Walk("").of
    constants = [_bytecode(it) if isinstance(it, CodeType) else plain(it) for it in code.co_consts]
    return code.co_code, code.co_names, constants
