"""The manual names everything that there is, and its examples run."""

import re
from decimal import Decimal
from importlib import import_module

import pytest
from django.core.management import BaseCommand, get_commands, load_command_class

from tablestock.table.schema.entities import entity_types
from tablestock.table.upgrading.steps import steps
from tests.support.commands import ROOT
from tests.support.rows import put_own_row

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
OPERATIONS = (ROOT / "docs/shop/operations.md").read_text()
COMMANDS = OPERATIONS + (ROOT / "docs/backend/commands.md").read_text()
OUR_COMMANDS = {name: app for name, app in get_commands().items() if not app.startswith("django.")}


def flags(parser):
    return {flag for action in parser._actions for flag in action.option_strings[:1]}


@pytest.mark.parametrize("name", sorted(OUR_COMMANDS))
def test_each_command_and_flag_is_documented_and_its_help_has_an_example(name):
    command = load_command_class(OUR_COMMANDS[name], name)
    (row,) = re.findall(rf"^\| `{name}\b.*", COMMANDS, re.MULTILINE)
    parser = command.create_parser("manage.py", name)
    shared = flags(BaseCommand().create_parser("manage.py", name)) | {"--json", "--database"}
    assert [flag for flag in flags(parser) - shared if flag not in row] == []
    assert f"Example: manage.py {name}" in parser.format_help()


def test_each_setting_is_documented():
    source = (ROOT / "config/settings.py").read_text()
    read = set(re.findall(r'"((?:TABLESTOCK|DJANGO)_[A-Z_]+)"', source))
    assert read == set(re.findall(r"^\| `((?:TABLESTOCK|DJANGO)_\w+)`", OPERATIONS, re.MULTILINE))


@pytest.mark.parametrize(
    "package",
    ["", ".auth", ".aws_lambda", ".management", ".rest", ".tasks", ".sheets", ".testing", ".web"],
)
def test_each_public_name_is_documented(package):
    manual = "".join(page.read_text() for page in PAGES)
    names = import_module(f"tablestock{package}").__all__
    assert [
        name for name in names if not re.search(rf"[`@](with |[\w.]+\.)?{name}\b", manual)
    ] == []


def run_examples(page):
    names, text = {}, (ROOT / "docs/backend" / page).read_text()
    exec("".join(re.findall(r"```python\n(.*?)```", text, re.DOTALL)), names)
    return names


@pytest.fixture
def own_declarations():
    types, known_steps = list(entity_types), dict(steps)
    yield
    entity_types[:] = types
    for name in steps.keys() - known_steps.keys():
        del steps[name]


def test_the_backend_s_examples_run(own_declarations):
    names = run_examples("entities.md")
    assert names["novels"].get("austen", "emma").version == 3
    assert len(names["awards"].to("gold").page()) == 1


def test_the_examples_of_modelling_run(own_declarations):
    assert run_examples("modelling.md")["requests"].get_by(slug="jam").assignee == "night"


def test_the_example_step_retypes_an_attribute(own_declarations, manage):
    parcels = run_examples("schema.md")["parcels"]
    put_own_row("PARCEL", "a", weight="1.25")
    put_own_row("PARCEL", "b", weight="heavy")
    put_own_row("PARCEL", "c", weight="0.0001")
    put_own_row("PARCEL", "newer", weight="1", kilograms=2)
    for flags in (["--check"], []):
        report = manage("upgrade_table", *flags).stdout
        assert re.findall(r"Blocked: The weight of (\w+)", report) in (["b", "c"], ["c", "b"])
    assert (parcels.get("a").weight, parcels.get("a").old_weight) == (Decimal("1.25"), "")
    assert parcels.get("newer").weight == 2


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


def test_the_readme_lists_every_page():
    assert [
        page.name for page in PAGES[1:] if str(page.relative_to(ROOT)) not in PAGES[0].read_text()
    ] == []


@pytest.mark.parametrize("page", sorted(ROOT.glob("docs/backend/*.md")), ids=lambda page: page.name)
def test_the_backend_s_pages_do_not_lead_to_the_shop_s(page):
    assert "../shop/" not in page.read_text()
