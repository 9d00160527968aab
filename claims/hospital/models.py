import uuid

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models.functions import Now

from claims.staff.changes import System
from claims.staff.models import Person, Unit


class ForUnits(models.Model):
    unit_ids = ArrayField(models.BigIntegerField(), null=True)  # null is all, even those to come
    made_by = models.TextField()  # a name, as it was then
    maker = models.ForeignKey(Person, models.PROTECT, null=True, related_name="+")  # or a command
    made_at = models.DateTimeField(db_default=Now())

    class Meta:
        abstract = True

    @property
    def units(self) -> models.QuerySet[Unit]:
        everyone = Unit.objects.all()
        return everyone if self.unit_ids is None else everyone.filter(pk__in=self.unit_ids)

    @property
    def has_outlasted_its_maker(self) -> bool:
        """Whoever made it is no longer an administrator, and may still have its secret."""
        return bool(self.maker and not self.maker.is_administrator)

    @property
    def reach(self) -> str:
        return "every unit" if self.unit_ids is None else ", ".join(map(str, self.units))


class Token(ForUnits):
    """Lets a program in. Only its digest is kept."""

    name = models.TextField()
    digest = models.TextField(unique=True)
    can_write = models.BooleanField()
    revoked_at = models.DateTimeField(null=True)
    used_in = models.DateTimeField(null=True)  # the last minute in which it was
    uses = models.PositiveIntegerField(default=0)  # in that minute

    @property
    def actor(self) -> System:
        return System(f"The token “{self.name}”")


class Webhook(ForUnits):
    """An address that is sent the change feed, one delivery at a time."""

    address = models.TextField(unique=True)  # the outbox's name for it
    delivered = models.JSONField()  # the id of the last change that it took, by unit id
    sending = models.JSONField(default=dict)  # as that will be if the delivery under way arrives
    message_id = models.BigIntegerField(null=True)  # that delivery
    deliveries = models.BigIntegerField(default=0)


class Revision(models.Model):
    """How one shift stood after a change. A trigger on the shifts writes these, so none is missed.

    Only the holder of a unit's lock changes its shifts, so one unit's ids commit in order.
    """

    # Copied from a shift, so a constraint would only repeat its check, once for every row.
    unit = models.ForeignKey(
        Unit, models.PROTECT, related_name="revisions", db_index=False, db_constraint=False
    )
    whole_id = models.BigIntegerField()
    version = models.BigIntegerField()  # the unit's, so that a change's steps leave one row
    at = models.DateTimeField()
    pieces = models.JSONField()  # those that stand: id, holder's id, role's id, start and end
    acknowledged = models.BooleanField(db_default=False)

    class Meta:
        indexes = [models.Index(name="revision_by_unit", fields=["unit", "id"])]
        constraints = [models.UniqueConstraint("whole_id", "version", name="revision_once")]


class Account(models.Model):
    """A user, as the hospital's directory has sent it."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    user_name = models.TextField(unique=True)  # these three are in lower case
    external_id = models.TextField(blank=True, db_index=True)
    employee_number = models.TextField(blank=True, db_index=True)
    is_active = models.BooleanField()
    details = models.JSONField()  # to be given back as they came
    person = models.OneToOneField(Person, models.PROTECT, null=True, related_name="account")
    made_at = models.DateTimeField(db_default=Now())
    changed_at = models.DateTimeField(db_default=Now())

    @property
    def ids(self) -> set[str]:
        return {self.user_name, self.external_id, self.employee_number} - {""}
