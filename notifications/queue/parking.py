"""A job whose name this version does not know is parked until a version that knows it runs."""

from collections import Counter

from django.db import transaction

from notifications.queue.models import QueuedJob
from notifications.queue.registry import all_jobs

PARKED = "failed"  # PGQueuer's status for a job that it keeps but does not run


def parked_jobs() -> Counter[str]:
    """Count the parked jobs by name."""
    return Counter(QueuedJob.objects.filter(status=PARKED).values_list("headers__job", flat=True))


@transaction.atomic
def unpark_known_jobs() -> None:
    parked = QueuedJob.objects.filter(status=PARKED, headers__job__in=list(all_jobs()))
    jobs = list(parked.select_for_update(skip_locked=True).order_by("dedupe_key"))
    QueuedJob.objects.filter(pk__in=[job.pk for job in jobs]).delete()
    for job in jobs:
        job.status, job.attempts = "queued", 0
    # The same timer may have been armed again meanwhile.
    QueuedJob.objects.bulk_create(jobs, ignore_conflicts=True)
