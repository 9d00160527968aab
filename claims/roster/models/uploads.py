"""These models store a schedule file on its way in, and the answers about earlier ones."""

from django.db import models
from django.utils import timezone

from claims.staff.models import Unit


class Answer(models.Model):
    """A scheduler's answer about a file is stored so that the question is not asked again."""

    unit = models.ForeignKey(Unit, models.PROTECT, related_name="answers", db_index=False)
    question = models.TextField()
    text = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint("unit", "question", name="answered_once")]


class Upload(models.Model):
    """An upload stores a schedule file while it goes through questions, preview and publishing."""

    unit = models.ForeignKey(Unit, models.PROTECT, related_name="uploads", db_index=False)
    name = models.TextField()
    sheets = models.JSONField()
    answers = models.JSONField(default=dict)
    at = models.DateTimeField(default=timezone.now)
