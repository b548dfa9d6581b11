import pytest

from catalog.models import Product, products
from tests.support.rows import put_own_row


@pytest.mark.parametrize(
    ("name", "label", "line"),
    [
        ("Men's tee", "S", "Men's tee (S)"),
        ("Black Cat mug", "Black", "Black Cat mug (Black)"),
        ("Black and white scarf", "White", "Black and white scarf (White)"),
        ("Paint it Black", "Black", "Paint it Black (Black)"),
        ("T-shirt", "Shirt", "T-shirt (Shirt)"),
        ("Eggs (A)", "A+", "Eggs (A) (A+)"),
        ("Badge", "★", "Badge (★)"),
        ("Shirt (Blue, M)", "Blue / M", "Shirt (Blue, M)"),
        ("Shirt - blue", "Blue", "Shirt - blue"),
        ("XL", "XL", "XL"),
        ("Mug", "", "Mug"),
    ],
)
@pytest.mark.parametrize("group", ["g", ""])
def test_a_product_is_always_named_with_its_label_once(name, label, line, group):
    product = Product(id="x", name=name, variant=label, group=group)
    assert str(product) == product.line_name == line


@pytest.mark.parametrize("name", ["n" * 250, "n" * 9000 + " (XL)"])
def test_a_line_keeps_the_label_of_a_name_that_is_too_long(name):
    put_own_row("PRODUCT", "x", Name=name, variant="XL")
    assert products.get("x").line_name == "n" * 245 + " (XL)"
