import pytest

from catalog.models import products
from tests.support.files import figures, refusal, saved


@pytest.fixture
def load(tmp_path):
    return lambda content, *flags: figures("import_products", saved(tmp_path, content), *flags)


@pytest.fixture
def refused(tmp_path):
    return lambda content, *flags: refusal("import_products", saved(tmp_path, content), *flags)


@pytest.fixture
def catalogue():
    return lambda: [
        (p.id, p.name, p.description, p.price and str(p.price), p.levels.available)
        for p in products.all()
    ]
