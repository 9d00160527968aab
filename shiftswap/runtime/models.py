from django.db import models


class Backup(models.Model):
    """One try at an automatic backup. Sites read this, since only a worker may see the files."""

    at = models.DateTimeField()
    file = models.TextField()
    has_shifts = models.BooleanField()
    failure = models.TextField(blank=True)
