"""These models store a unit's draft, which its schedulers share."""

from django.contrib.postgres.fields import DateTimeRangeField
from django.db import models
from django.db.models import Exists, OuterRef, Q

from claims.roster.models.shifts import Shift, kind_field
from claims.roster.models.signups import Pick
from claims.rules.kinds import WITH_PATIENTS
from claims.staff.formats.local_time import Hours
from claims.staff.models import Person, Role, Unit


class DraftStepQuerySet(models.QuerySet["DraftStep"]):
    def undoable(self) -> "DraftStepQuerySet":
        """Leave out the steps whose shifts have been edited again."""
        edited = DraftShift.with_replaced.filter(added_by=OuterRef("pk")).exclude(replaced_by=None)
        return self.filter(~Exists(edited))

    def that_changed(self, rows: "DraftShiftQuerySet") -> "DraftStepQuerySet":
        """Return the steps that added or replaced any of these rows."""
        return self.filter(Q(pk__in=rows.values("added_by")) | Q(pk__in=rows.values("replaced_by")))


class DraftStep(models.Model):
    """A step is one edit of the draft. It adds some draft shifts, and replaces others."""

    unit = models.ForeignKey(Unit, models.PROTECT, related_name="draft_steps")
    author = models.ForeignKey(Person, models.PROTECT, related_name="+", db_index=False)
    says = models.TextField()
    # Only a proposal from Place the rest has a reason, and only until it is accepted.
    reason = models.TextField(default="")

    objects = DraftStepQuerySet.as_manager()


class DraftShiftQuerySet(models.QuerySet["DraftShift"]):
    def standing(self) -> "DraftShiftQuerySet":
        return self.filter(replaced_by=None)

    def starting_in(self, hours: Hours) -> "DraftShiftQuerySet":
        return self.filter(starts_at__gte=hours.starts_at, starts_at__lt=hours.ends_at)

    def touching(self, hours: Hours) -> "DraftShiftQuerySet":
        """Return the rows in these hours, and the edits of published shifts that are in them."""
        start, end = hours.starts_at, hours.ends_at
        return self.filter(
            Q(starts_at__lt=end, ends_at__gt=start)
            | Q(shift__starts_at__lt=end, shift__ends_at__gt=start)
        )

    def picked(self) -> "DraftShiftQuerySet":
        """Return the new shifts that are just as a nurse picked them."""
        same = Pick.objects.filter(
            spots__signup__unit=OuterRef("unit"),
            spots__signup__published_at=None,
            person=OuterRef("holder"),
            starts_at=OuterRef("starts_at"),
            ends_at=OuterRef("ends_at"),
        )
        return self.filter(Exists(same), shift=None, kind__in=WITH_PATIENTS)


class _NotReplaced(models.Manager["DraftShift"]):
    def get_queryset(self) -> DraftShiftQuerySet:
        return DraftShiftQuerySet(self.model).standing()


NotReplaced = _NotReplaced.from_queryset(DraftShiftQuerySet)


class DraftShift(models.Model):
    """A draft shift is a new shift, or an edit of a published one, that is not published yet.

    An edit never changes a row. It replaces it, and the old row stays hidden for an undo.
    """

    unit = models.ForeignKey(Unit, models.PROTECT, related_name="draft_shifts")
    author = models.ForeignKey(Person, models.PROTECT, related_name="+", db_index=False)
    holder = models.ForeignKey(Person, models.PROTECT, null=True, related_name="+")
    role = models.ForeignKey(Role, models.PROTECT, related_name="+", db_index=False)
    starts_at = models.DateTimeField()
    ends_at = models.DateTimeField()
    kind = kind_field()
    removes = models.BooleanField(default=False)

    # The published shift that this edits, if any, and its holder and hours at the first edit.
    shift = models.ForeignKey(Shift, models.PROTECT, null=True, related_name="+")
    was_for = models.ForeignKey(Person, models.PROTECT, null=True, related_name="+")
    was = DateTimeRangeField(null=True)

    added_by = models.ForeignKey(DraftStep, models.SET_NULL, null=True, related_name="+")
    replaced_by = models.ForeignKey(DraftStep, models.CASCADE, null=True, related_name="+")

    objects = NotReplaced()
    with_replaced = DraftShiftQuerySet.as_manager()

    class Meta:
        db_table = "roster_pencilled"
