"""The shop and the examples are ordinary customers of the backend."""

import ast
from importlib import import_module

import pytest

from tests.support.commands import ROOT

CUSTOMERS = {file.parent.name for file in ROOT.glob("*/__init__.py")} - {"tablestock", "benchmarks"}


def backend_imports(file):
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.ImportFrom):
            found = [(node.module or "", alias.name) for alias in node.names]
        elif isinstance(node, ast.Import):
            found = [(alias.name, "") for alias in node.names]
        else:
            continue
        yield from (pair for pair in found if pair[0].split(".")[0] == "tablestock")


def is_public(module, name):
    return module.count(".") <= 1 and name in getattr(import_module(module), "__all__", ())


@pytest.mark.parametrize("package", sorted({*CUSTOMERS, "examples"}))
def test_only_public_names_of_the_backend_are_imported(package):
    files = sorted((ROOT / package).rglob("*.py"))
    assert files
    private = [
        f"{file.relative_to(ROOT)}: {module} {name}"
        for file in files
        for module, name in backend_imports(file)
        if not is_public(module, name)
    ]
    assert private == []
