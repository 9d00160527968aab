from django.db import models
from django.db.models.functions import Now


class Bubble(models.Model):
    """A bubble is one text shown on an on-screen phone."""

    phone = models.TextField()
    body = models.TextField()
    outgoing = models.BooleanField(default=False)  # typed on the phone
    at = models.DateTimeField(db_default=Now())
