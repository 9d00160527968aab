from django.db import models

from claims.staff.models import Person, Unit


class ForgottenText(models.Model):
    """This text was sent, but the change that it announced was lost in a database failover."""

    sid = models.TextField(unique=True)  # Twilio's id
    unit = models.ForeignKey(Unit, models.PROTECT, related_name="forgotten_texts")
    person = models.ForeignKey(Person, models.PROTECT, related_name="+", db_index=False)
    sent_at = models.DateTimeField()
    # The body is kept until the text is followed up, and only if it names a day. Other texts may
    # contain sign-in codes.
    body = models.TextField(blank=True)
    followed_up = models.BooleanField(default=False)
