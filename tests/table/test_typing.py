"""What mypy makes of code that uses the backend."""

import subprocess
import sys

import pytest

from tests.support.commands import ROOT

# Under --strict an ignore that hides no error is itself an error.
PROGRAM = """
from decimal import Decimal
from typing import assert_type

from catalog.models import Game, Membership, Product, games, memberships, products
from tablestock import Page

game = games.get("U1", "G1")
assert_type(game, Game)
assert_type(game.name, str)
assert_type(games.update(game, name="Chess"), Game)
assert_type(games.of("U1").page(), Page[Game])
assert_type(memberships.to("P1").page().items, list[Membership])
assert_type(products.get_many(["p"]), dict[str, Product])
assert_type(products.get("p").price, Decimal | None)
assert_type(products.get("p").quantity, int)
games.create(Game(parent_id="U1", id="G3", name="Go"))

game.nmae  # type: ignore[attr-defined]
Game(nmae="Chess")  # type: ignore[call-arg]
Game(name=7)  # type: ignore[arg-type]
games.update(game, nmae="Chess")  # type: ignore[call-arg]
products.merge(products.get("p"), price=1.5)  # type: ignore[arg-type]
products.update(game)  # type: ignore[arg-type]
games.get("G1")  # type: ignore[call-arg]
"""


@pytest.mark.slow
def test_entities_are_typed_and_misspellings_are_errors(tmp_path):
    program = tmp_path / "program.py"
    program.write_text(PROGRAM)
    command = [sys.executable, "-m", "mypy", "--strict", str(program)]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
