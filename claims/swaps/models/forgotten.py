from django.db import models

from claims.staff.models import Person, Unit


class ForgottenText(models.Model):
    """A text whose change was lost in a failover."""

    sid = models.TextField(unique=True)  # Twilio's id
    unit = models.ForeignKey(Unit, models.PROTECT, related_name="forgotten_texts")
    person = models.ForeignKey(Person, models.PROTECT, related_name="+", db_index=False)
    sent_at = models.DateTimeField()
    # Kept until it is followed up, and only if it named a day. The rest may be sign-in codes.
    body = models.TextField(blank=True)
    followed_up = models.BooleanField(default=False)
