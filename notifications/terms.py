"""The outbox shares these constants and choices with the packages that use it."""

from django.db import models

SMS = "sms"  # the default channel
PUSH = "push"
WEBHOOK = "webhook"
# On these channels each address has its own server, so a failure says nothing about the others.
WITHOUT_A_CARRIER = {PUSH, WEBHOOK}
# The only kind of text that may follow an opt-out is the confirmation of that opt-out.
OPT_OUT_RECEIPT = "opt-out receipt"
# A person wrote this kind of text. Unlike other routine texts, nothing later makes up for its loss.
STAFF_MESSAGE = "message"


class Importance(models.TextChoices):
    ESSENTIAL = "essential"  # "your shift changed": worth the risk of a duplicate
    PROMPT = "prompt"  # the reader is looking at their phone, waiting for the text
    ROUTINE = "routine"  # offers and reminders, which wait their turn


class Progress(models.IntegerChoices):
    """An attempt's progress only increases, and it ends at either DELIVERED or FAILED."""

    STARTED = 0, "Started"
    UNKNOWN = 1, "No clear answer"
    ACCEPTED = 2, "Accepted by Twilio"
    SENT = 3, "Sent"
    DELIVERED = 4, "Delivered"
    FAILED = 5, "Not delivered"
