from datetime import datetime

import pytest

from catalog.shop import change_shop
from tests.support.sales import sell


@pytest.fixture
def march(shop):
    """Chicago's clocks go forward on the 10th, which so has 23 hours."""
    change_shop(time_zone="America/Chicago")
    for moment, status, lines in [
        ("2030-03-10T05:59:59.999999", "placed", [("p#1", 1, "1.00")]),
        ("2030-03-10T06:00", "shipped", [("p#1", 2, "10.00"), ("p#2", 1, "0.50")]),
        ("2030-03-10T12:00", "cancelled", [("p#2", 50, "100.00")]),
        ("2030-03-11T04:59:59", "placed", [("p#2", 3, "0.50")]),
        ("2030-03-11T05:00", "placed", [("p#1", 1, "1000.00")]),
    ]:
        sell(datetime.fromisoformat(f"{moment}+00:00"), status, lines)
