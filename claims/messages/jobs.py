"""This chore deletes old messages, on the same schedule as the texts that carried them."""

from datetime import timedelta

from claims.messages.models import StaffMessage
from notifications.database import database_now
from notifications.pruning import KEEP_BODIES
from notifications.queue.timers import chore


@chore("prune_messages", every=timedelta(hours=1))
def prune_messages() -> None:
    StaffMessage.objects.filter(expires_at__lt=database_now() - KEEP_BODIES).delete()


JOBS = [prune_messages]
