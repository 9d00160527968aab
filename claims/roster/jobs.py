from datetime import timedelta

from claims.roster.models import Upload
from notifications.database import database_now
from notifications.queue.timers import chore

KEEP_UPLOADS = timedelta(days=7)


@chore("prune_uploads", every=timedelta(hours=1))
def prune_uploads() -> None:
    Upload.objects.filter(at__lt=database_now() - KEEP_UPLOADS).only("pk").delete()


JOBS = [prune_uploads]
