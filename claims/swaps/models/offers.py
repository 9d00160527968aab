"""This model records who was texted about a posting, and on what terms."""

from django.db import models
from django.db.models import F, Q

from claims.staff.models import Person
from claims.swaps.models.filling import amount_field
from claims.swaps.models.postings import Posting

# An offer that has yet to be sent goes only if its posting still has the terms that it states.
ON_CURRENT_TERMS = Q(
    posting__status=Posting.Status.OPEN,
    opening=F("posting__opening"),
    phase=F("posting__phase"),
    incentive_amount__gte=F("posting__incentive_amount"),
)


class Offer(models.Model):
    """An offer records that a posting was texted to someone."""

    posting = models.ForeignKey(Posting, models.PROTECT, related_name="offers")
    person = models.ForeignKey(Person, models.PROTECT, related_name="+", db_index=False)
    message = models.OneToOneField("notifications.Message", models.CASCADE, related_name="+")
    at = models.DateTimeField()
    opening = models.PositiveIntegerField(default=1, db_default=1)  # of its posting
    phase = models.TextField(choices=Posting.Phase, db_default=Posting.Phase.FIRST_COME)
    incentive_amount = amount_field()  # as stated in the text
    is_uncapped = models.BooleanField(default=False, db_default=False)  # urgent, or asks for bids

    class Meta:
        indexes = [models.Index(name="offer_by_person", fields=["person", "at"])]

    @property
    def was_sent(self) -> bool:
        """Return whether the text has left the outbox and is not known to have failed."""
        return bool(self.message.tries) and not self.message.has_failed
