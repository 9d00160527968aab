"""The words that the outbox shares with those who use it."""

from django.db import models

SMS = "sms"  # the channel that a message takes unless it names another
PUSH = "push"
WEBHOOK = "webhook"
# Each address on these has a server of its own, so one that fails says nothing of the rest.
WITHOUT_A_CARRIER = {PUSH, WEBHOOK}
# The kind of the one text that may follow an opt-out: the one that confirms it.
OPT_OUT_RECEIPT = "opt-out receipt"


class Importance(models.TextChoices):
    ESSENTIAL = "essential"  # "your shift changed": worth the risk of a duplicate
    PROMPT = "prompt"  # someone is looking at a phone, waiting for it
    ROUTINE = "routine"  # offers and reminders, which wait their turn


class Progress(models.IntegerChoices):
    """An attempt only ever moves to a higher value, and no further than one of the last two."""

    STARTED = 0, "Started"
    UNKNOWN = 1, "No clear answer"
    ACCEPTED = 2, "Accepted by Twilio"
    SENT = 3, "Sent"
    DELIVERED = 4, "Delivered"
    FAILED = 5, "Not delivered"
