from django.contrib.postgres.fields import ArrayField
from django.db import models

from claims.staff.models import Person, Unit


class ForgottenText(models.Model):
    """A text whose change was lost in a failover. Its words are not kept: they may be a secret."""

    sid = models.TextField(unique=True)  # Twilio's id
    unit = models.ForeignKey(Unit, models.PROTECT, related_name="forgotten_texts")
    person = models.ForeignKey(Person, models.PROTECT, related_name="+", db_index=False)
    sent_at = models.DateTimeField()
    days = ArrayField(models.DateField())  # that it named
    followed_up = models.BooleanField(default=False)
