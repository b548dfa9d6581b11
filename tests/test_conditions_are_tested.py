"""Each condition that prevents a lost edit or an oversell is removed in a copy of the project."""

import shutil
import sys

import pytest

from tests.support.commands import ROOT, Manage

FOLDERS = [file.parent.name for file in ROOT.glob("*/__init__.py")] + ["templates", "tests"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "condition", "without", "test"),
    [
        (
            "tablestock/table/writing/transactions.py",
            "values, expects=[VERSION])",
            "values, expects=[])",
            "test_under_strict_a_moved_version",
        ),
        (
            "catalog/stock/sales.py",
            "Stocked.quantity >= units",
            "Stocked.quantity.exists()",
            "test_stock_that_runs_out",
        ),
        (
            "tablestock/table/writing/writes.py",
            "entity.ids, key.table.absent,",
            "entity.ids, key.table.absent | key.present,",
            "test_the_same_order_id_again",
        ),
    ],
    ids=["version", "stock", "order ID"],
)
def test_removing_a_condition_makes_a_test_fail(tmp_path, file, condition, without, test):
    for folder in FOLDERS:
        shutil.copytree(ROOT / folder, tmp_path / folder)
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    source = (tmp_path / file).read_text()
    assert source.count(condition) == 1
    (tmp_path / file).write_text(source.replace(condition, without))
    run = Manage({"PYTEST_ADDOPTS": None}, (sys.executable, "-m", "pytest"), tmp_path)
    done = run("tests/orders/test_placing.py", "-x", "-k", test)
    assert f"FAILED tests/orders/test_placing.py::{test}" in done.stdout
