from django.db import models


class Backup(models.Model):
    """This records one try at an automatic backup.

    Site processes read these rows, since the files may be visible only to a worker.
    """

    at = models.DateTimeField()
    file = models.TextField()
    has_shifts = models.BooleanField()
    failure = models.TextField(blank=True)
