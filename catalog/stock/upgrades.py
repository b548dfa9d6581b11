from typing import Any

from catalog.upgrades import correct_waiting as correct_waiting
from catalog.upgrades import note_earlier_shipments as note_earlier_shipments

earlier_shipments: list[Any] = []
