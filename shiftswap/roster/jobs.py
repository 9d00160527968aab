from datetime import timedelta

from notifications.clock import database_now
from notifications.queue.timers import chore
from shiftswap.roster.models import Upload

KEEP_UPLOADS = timedelta(days=7)


@chore("prune_uploads", every=timedelta(hours=1))
def prune_uploads() -> None:
    Upload.objects.filter(at__lt=database_now() - KEEP_UPLOADS).only("pk").delete()


JOBS = [prune_uploads]
