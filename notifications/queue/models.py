from typing import Any

from django.db import models


class JobStatusField(models.TextField):
    def db_type(self, connection: Any) -> str:
        return "pgqueuer_status"


class QueuedJob(models.Model):
    """This maps PGQueuer's table, so that a job commits with the change that needs it."""

    id = models.BigAutoField(primary_key=True)
    entrypoint = models.TextField()
    priority = models.IntegerField()
    status = JobStatusField(default="queued")
    execute_after = models.DateTimeField()
    dedupe_key = models.TextField()
    headers = models.JSONField()
    attempts = models.IntegerField(default=0)

    class Meta:
        managed = False
        db_table = "pgqueuer"


class Worker(models.Model):
    """Each worker process updates its row to show that it is alive."""

    name = models.TextField(primary_key=True)
    started_at = models.DateTimeField()
    seen_at = models.DateTimeField()
    disk_is_full = models.BooleanField(default=False, db_default=False)  # the database's disk
