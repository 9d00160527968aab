import uuid

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models.functions import Now

from claims.staff.changes import System
from claims.staff.models import Person, Unit


class ForUnits(models.Model):
    unit_ids = ArrayField(models.BigIntegerField(), null=True)  # null: all units, even future ones
    made_by = models.TextField()  # the maker's name at the time
    # The maker is null if a management command made the token or webhook.
    maker = models.ForeignKey(Person, models.PROTECT, null=True, related_name="+")
    made_at = models.DateTimeField(db_default=Now())

    class Meta:
        abstract = True

    @property
    def units(self) -> models.QuerySet[Unit]:
        all_units = Unit.objects.all()
        return all_units if self.unit_ids is None else all_units.filter(pk__in=self.unit_ids)

    @property
    def has_outlasted_maker(self) -> bool:
        """Return whether the maker, who may know the secret, is no longer an administrator."""
        return bool(self.maker and not self.maker.is_administrator)

    @property
    def reach(self) -> str:
        return "every unit" if self.unit_ids is None else ", ".join(map(str, self.units))


class Token(ForUnits):
    """A token gives a program access. Only the digest of its secret is stored."""

    name = models.TextField()
    digest = models.TextField(unique=True)
    can_write = models.BooleanField()
    revoked_at = models.DateTimeField(null=True)
    used_in = models.DateTimeField(null=True)  # the last minute in which the token was used
    uses = models.PositiveIntegerField(default=0)  # in that minute

    @property
    def actor(self) -> System:
        return System(f"The token “{self.name}”")


class Webhook(ForUnits):
    """A webhook is an address that is sent the change feed, one delivery at a time."""

    address = models.TextField(unique=True)  # the outbox's name for the endpoint
    delivered = models.JSONField()  # the id of the last change delivered, by unit id
    sending = models.JSONField(default=dict)  # added to `delivered` if the delivery arrives
    message_id = models.BigIntegerField(null=True)  # the delivery in progress
    deliveries = models.BigIntegerField(default=0)


class Revision(models.Model):
    """A revision is the state of a shift after a change.

    A database trigger on shifts writes revisions, so no change is missed. A unit's shifts change
    only under the unit's lock, so the ids of its revisions commit in order.
    """

    # The unit is copied from a shift, so a constraint would repeat the shift's check for every row.
    unit = models.ForeignKey(
        Unit, models.PROTECT, related_name="revisions", db_index=False, db_constraint=False
    )
    whole_id = models.BigIntegerField()
    version = models.BigIntegerField()  # the unit's, so that a change's steps leave one row
    at = models.DateTimeField()
    pieces = models.JSONField()  # each uncanceled piece's id, holder, role, start, end and kind
    acknowledged = models.BooleanField(db_default=False)

    class Meta:
        indexes = [models.Index(name="revision_by_unit", fields=["unit", "id"])]
        constraints = [models.UniqueConstraint("whole_id", "version", name="revision_once")]


class Account(models.Model):
    """An account is a user as the hospital's directory sent it."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    user_name = models.TextField(unique=True)  # these three are in lowercase
    external_id = models.TextField(blank=True, db_index=True)
    employee_number = models.TextField(blank=True, db_index=True)
    is_active = models.BooleanField()
    details = models.JSONField()  # returned to the directory unchanged
    person = models.OneToOneField(Person, models.PROTECT, null=True, related_name="account")
    made_at = models.DateTimeField(db_default=Now())
    changed_at = models.DateTimeField(db_default=Now())

    @property
    def ids(self) -> set[str]:
        return {self.user_name, self.external_id, self.employee_number} - {""}
