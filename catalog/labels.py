"""Keeps two variants of a group from getting one label, which a buyer could not tell apart.

A unique index would do, but no table that already has such twins could be upgraded to it.
"""

import hashlib
import time
from collections.abc import Callable

from catalog.cards import variants_in
from catalog.models.product import LabelTaken, labels_taken, plain_label
from catalog.stock.news import Overtaken
from tablestock import Invalid, Refused, retrying, transaction

# Far longer than any request can take between its check and its write.
_KEPT_SECONDS = 3600


def give_label(id: str, group: str, label: str, write: Callable[[], object]) -> None:
    """Call `write` in a transaction, or raise `Invalid` if another variant has the label."""
    key = hashlib.sha256(repr((group, plain_label(label))).encode()).hexdigest()

    def attempt() -> None:
        # Read first and written last, so of two who pass the check at once only one stores.
        last = labels_taken.get_or_none(key)
        for other in variants_in(group):
            if other.id != id and plain_label(other.variant) == plain_label(label):
                reason = f"This group already has a variant “{other.variant}”."
                raise Invalid.of({"variant": f"{reason} Choose another label."})
        expires_at = int(time.time()) + _KEPT_SECONDS
        try:
            with transaction():
                write()
                if last:
                    labels_taken.update(last, product_id=id, expires_at=expires_at)
                else:
                    labels_taken.create(LabelTaken(id=key, product_id=id, expires_at=expires_at))
        except Refused as error:
            if any(failure.entity_type is LabelTaken for failure in error.failures):
                raise Overtaken from error
            raise

    retrying(attempt, "the variant’s label", on=Overtaken)
