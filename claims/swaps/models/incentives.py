"""An incentive is an amount for some hours, and any of those hours carry their share of it."""

from collections.abc import Iterable
from datetime import datetime
from decimal import Decimal
from typing import NamedTuple

from django.db import models

from claims.staff.formats.local_time import Hours, Span
from claims.staff.models import Person, Unit
from claims.swaps.models.filling import LABEL_LENGTH, amount_field

CENT = Decimal("0.01")


class Portion(NamedTuple):
    """A portion is an amount that is spread evenly over some hours."""

    starts_at: datetime
    ends_at: datetime
    label: str
    amount: Decimal

    @classmethod
    def read(cls, stored: list[str]) -> "Portion":
        return cls(*Span.read(stored[:2]), stored[2], Decimal(stored[3]))

    def stored(self) -> list[str]:
        return [*Span.of(self).stored(), self.label, str(self.amount)]

    def within(self, hours: Hours) -> "Portion | None":
        """Return the share for these hours, or None if it comes to nothing."""
        if not (shared := Span.of(self).within(hours)):
            return None
        amount = self._earned_by(shared.ends_at) - self._earned_by(shared.starts_at)
        return Portion(*shared, self.label, amount) if amount else None

    def _earned_by(self, moment: datetime) -> Decimal:
        """Round the running total and never a share, so that the shares add up to the cent."""
        return CENT * ((moment - self.starts_at) * int(self.amount / CENT) // Span.of(self).length)


def total(portions: Iterable[Portion | None], hours: Hours) -> Portion:
    """Return these portions as one amount for some hours, under the latest label."""
    found = list(filter(None, portions))
    amount = sum((portion.amount for portion in found), Decimal())
    return Portion(*Span.of(hours), found[-1].label if found else "", amount)


def share_of(portions: Iterable[Portion], hours: Hours) -> Portion:
    return total((portion.within(hours) for portion in portions), hours)


class Incentive(models.Model):
    """A nurse won this amount for these hours. It counts for as many of them as the nurse works.

    `move_hours` cuts it when hours change hands. Hours that are only canceled keep their share, in
    case they are put back.
    """

    unit = models.ForeignKey(Unit, models.PROTECT, related_name="incentives")
    person = models.ForeignKey(Person, models.PROTECT, related_name="+", db_index=False)
    whole_id = models.BigIntegerField()  # of the shift
    starts_at = models.DateTimeField()
    ends_at = models.DateTimeField()
    label = models.CharField(max_length=LABEL_LENGTH)
    amount = amount_field()
    # The official schedule had the winner on this shift already, so the amount is all that is new.
    is_to_enter = models.BooleanField(default=False, db_default=False)

    @property
    def portion(self) -> Portion:
        return Portion(*Span.of(self), self.label, self.amount)
