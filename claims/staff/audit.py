"""The audit trail records who signed in, who was given access, and what left the server."""

from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from django.db import models
from django.db.models.functions import Now

from claims.staff.events import Kind

# Anyone can fail to sign in, so one address must not be able to fill the disk.
MOST_FAILURES_A_MINUTE = 30


class Topic(models.TextChoices):
    SIGN_IN = "sign-in", "Sign-ins"
    FAILURE = "failure", "Failed sign-ins"
    ACCESS = "access", "Access"
    TOKEN = "token", "Tokens and webhooks"
    EXPORT = "export", "Exports"
    MERGE = "merge", "Merges"
    SETTINGS = "settings", "Settings"


# Events of these kinds are copied from a unit's history to the audit trail.
TOPIC_OF = {
    kind: topic
    for topic, kinds in {
        Topic.ACCESS: [
            *(Kind.GRANTED, Kind.INVITED, Kind.LINK_ISSUED, Kind.RECOVERY_CODE),
            *(Kind.MEMBER_ADDED, Kind.MEMBER_CHANGED, Kind.MEMBER_LEFT, Kind.MEMBER_RETURNED),
            *(Kind.LOCKED_OUT, Kind.LET_BACK_IN),
        ],
        Topic.MERGE: [Kind.PEOPLE_MERGED],
        Topic.SETTINGS: [
            *(Kind.COPIED, Kind.NEED_REMOVED, Kind.NEEDS_CHANGED, Kind.OVERTIME_PLAN),
            *(Kind.ROLE_CHANGED, Kind.RULES_CHANGED, Kind.UNIT_ADDED, Kind.UNIT_CHANGED),
        ],
    }.items()
    for kind in kinds
}


class AuditEntry(models.Model):
    """An entry keeps names as they were at the time. A trigger refuses to change or delete it."""

    at = models.DateTimeField(db_default=Now(), db_index=True)
    topic = models.TextField(choices=Topic)
    by_id = models.BigIntegerField(null=True)  # a person's id
    unit = models.TextField(blank=True)
    says = models.TextField()
    values = models.JSONField(default=dict)  # old and new, by the setting's name
    address = models.TextField(blank=True)  # where the request came from

    @property
    def changes(self) -> list[str]:
        return [
            f"{name.replace('_', ' ')}: {old or 'nothing'} → {new or 'nothing'}"
            for name, (old, new) in self.values.items()
        ]


def audit(topic: Topic, says: str, *, by: object = None, **columns: Any) -> None:
    by_id = getattr(by, "pk", None)
    AuditEntry.objects.create(at=Now(), topic=topic, says=says, by_id=by_id, **columns)


def audit_failure(says: str, *, address: str) -> None:
    recent_failures = AuditEntry.objects.filter(
        topic=Topic.FAILURE, address=address, at__gt=Now() - timedelta(minutes=1)
    )
    if recent_failures.count() < MOST_FAILURES_A_MINUTE:
        audit(Topic.FAILURE, says, address=address)


def old_and_new(old: Mapping[str, Any], new: Mapping[str, Any]) -> dict[str, list[str]]:
    """Return the old and new values, in words, for each entry of `new` that differs from `old`."""
    return {
        name: [_in_words(old[name]), _in_words(value)]
        for name, value in new.items()
        if value != old[name]
    }


def _in_words(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, list | tuple):
        return "; ".join(map(_in_words, value))
    if isinstance(value, dict):
        return ", ".join(f"{name} {_in_words(item)}" for name, item in value.items() if item != "")
    return "" if value is None else str(getattr(value, "label", value))
