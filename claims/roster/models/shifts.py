"""These models store shifts, how the last file listed them, and changes to a need."""

from datetime import date, datetime, time, timedelta

from django.contrib.postgres.constraints import ExclusionConstraint
from django.contrib.postgres.fields import ArrayField, DateTimeRangeField, RangeOperators
from django.db import models
from django.db.models import F, Func, Q

from claims.rules.facts import Slot
from claims.rules.kinds import COVERABLE, FLOOR, ON_CALL, job_name
from claims.staff.formats.local_time import Hours, LocalClock, Span
from claims.staff.models import Person, Role, Unit
from claims.staff.refusals import Code, Refusal

LONGEST_SHIFT = timedelta(hours=26)  # a 24-hour duty on the night that the clocks go back


def shift_hours(clock: LocalClock, day: date, start: time, end: time) -> Span:
    starts_at, ends_at = clock.period(day, start, end)
    if ends_at <= starts_at:
        raise Refusal(
            Code.BAD_INPUT, "The clocks go forward then, so this shift would have no hours."
        )
    return Span(starts_at, ends_at)


def busy_until(unit: Unit, starts_at: datetime, ends_at: datetime) -> datetime:
    """Return the end of a shift less the unit's handover, which is at most half the shift."""
    return ends_at - min(unit.handover, (ends_at - starts_at) / 2)


def period(start: str, end: str) -> Func:
    return Func(start, end, function="tstzrange", output_field=DateTimeRangeField())


def state_of(holder: int | str | None, hours: Hours, kind: str) -> str:
    state = f"{holder}/{hours.starts_at.timestamp():.0f}/{hours.ends_at.timestamp():.0f}"
    return state if kind == FLOOR else f"{state}/{kind}"


def kind_field() -> "models.TextField[str, str]":
    """Return a column for a `ShiftKind`."""
    return models.TextField(default=FLOOR.value, db_default=FLOOR.value)


class Listing(models.Model):
    """A listing records a shift as the last published file had it.

    It lets a merge tell the next file's changes from those that were made in ShiftSwap.
    """

    unit = models.ForeignKey(Unit, models.PROTECT, related_name="listings", db_index=False)
    person = models.ForeignKey(Person, models.PROTECT, null=True, related_name="+", db_index=False)
    role = models.ForeignKey(Role, models.PROTECT, related_name="+", db_index=False)
    starts_at = models.DateTimeField()
    ends_at = models.DateTimeField()
    kind = kind_field()

    class Meta:
        indexes = [models.Index(name="listing_by_unit", fields=["unit", "starts_at"])]


class ShiftQuerySet(models.QuerySet["Shift"]):
    def standing(self) -> "ShiftQuerySet":
        return self.filter(cancelled_at__isnull=True)

    def canceled(self) -> "ShiftQuerySet":
        """Return the shifts that were canceled, and not just joined into another piece."""
        return self.filter(cancelled_at__isnull=False, joined_into=None)

    def on_the_floor(self) -> "ShiftQuerySet":
        """Return the shifts that count toward staffing."""
        return self.filter(kind=FLOOR)

    def worked(self) -> "ShiftQuerySet":
        """Return the shifts that count for overtime and rest."""
        return self.exclude(kind=ON_CALL)

    def overlapping(self, hours: Hours) -> "ShiftQuerySet":
        return self.filter(starts_at__lt=hours.ends_at, ends_at__gt=hours.starts_at)

    def pieces_of(self, *shifts: "Shift") -> "ShiftQuerySet":
        """Return these shifts and every other piece of the same original shifts."""
        return self.cut_from({shift.whole_id for shift in shifts})

    def cut_from(self, whole_ids: set[int]) -> "ShiftQuerySet":
        return self.filter(Q(pk__in=whole_ids) | Q(piece_of__in=whole_ids))

    def during(self, start: datetime, end: datetime) -> "ShiftQuerySet":
        """Return the uncanceled shifts that overlap the period, so a night is on both its days."""
        # The first condition only gives the index scan a lower bound.
        return self.standing().filter(
            starts_at__gte=start - LONGEST_SHIFT, starts_at__lt=end, ends_at__gt=start
        )


class Shift(models.Model):
    class Source(models.TextChoices):
        FILE = "file"
        CHARGE = "charge"
        NURSE = "nurse"  # entered by the nurse, in order to post it

    unit = models.ForeignKey(Unit, models.PROTECT, related_name="shifts", db_index=False)
    role = models.ForeignKey(Role, models.PROTECT, related_name="+", db_index=False)
    starts_at = models.DateTimeField()
    ends_at = models.DateTimeField()
    busy_until = models.DateTimeField()  # the end, less the handover that a next shift may overlap
    # This is the date on which the whole shift began. Its pieces keep it, on whichever unit.
    workday = models.DateField()
    holder = models.ForeignKey(  # null for an open shift
        Person, models.PROTECT, null=True, related_name="shifts", db_index=False
    )
    kind = kind_field()
    requires = ArrayField(models.TextField(), default=list)  # qualifications beyond the role's
    # This person was made charge for these hours, and is in charge only while they have them.
    made_charge = models.ForeignKey(
        Person, models.PROTECT, null=True, related_name="+", db_index=False
    )
    cancelled_at = models.DateTimeField(null=True)
    # Once a shift has been split, each of its pieces stores the id of the original shift.
    piece_of = models.BigIntegerField(null=True)
    # A piece that was joined into another counts as canceled, and points to the surviving piece.
    joined_into = models.ForeignKey("self", models.PROTECT, null=True, related_name="absorbed")

    # What the hospital's official schedule says. Any difference is still to be entered there.
    official_holder = models.ForeignKey(
        Person, models.PROTECT, null=True, related_name="+", db_index=False
    )
    official_starts_at = models.DateTimeField(null=True)
    official_ends_at = models.DateTimeField(null=True)

    source = models.TextField(choices=Source)
    listing = models.ForeignKey(Listing, models.SET_NULL, null=True, related_name="shifts")
    listed_for = models.ForeignKey(  # the scheduled holder, before any change in ShiftSwap
        Person, models.PROTECT, null=True, related_name="+", db_index=False
    )

    objects = ShiftQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(name="shift_by_unit", fields=["unit", "starts_at"]),
            models.Index(name="shift_by_holder", fields=["holder", "starts_at"]),
            models.Index(
                name="shift_open",
                fields=["unit", "starts_at"],
                condition=Q(holder=None, cancelled_at=None),
            ),
            models.Index(name="shift_pieces", fields=["piece_of"], condition=~Q(piece_of=None)),
        ]
        constraints = [
            models.CheckConstraint(
                name="shift_has_length",
                condition=Q(starts_at__lt=F("busy_until"), busy_until__lte=F("ends_at"))
                & Q(ends_at__lte=F("starts_at") + LONGEST_SHIFT),
            ),
            models.CheckConstraint(
                name="open_shift_is_coverable",
                condition=Q(holder__isnull=False) | Q(kind__in=list(map(str, COVERABLE))),
            ),
            ExclusionConstraint(
                name="nobody_in_two_places",
                expressions=[
                    ("holder", RangeOperators.EQUAL),
                    (
                        period("starts_at", "busy_until"),
                        RangeOperators.OVERLAPS,
                    ),
                ],
                condition=Q(cancelled_at__isnull=True),
                # Checked after each statement, not each row, so that a trade crosses in one UPDATE.
                deferrable=models.Deferrable.IMMEDIATE,
            ),
        ]

    @property
    def topic(self) -> str:
        return f"shift:{self.pk}"

    @property
    def whole_id(self) -> int:
        return self.piece_of or self.pk

    @property
    def slot(self) -> Slot:
        return Slot(self.starts_at, self.ends_at, self.busy_until, self.pk, self.workday, self.kind)

    @property
    def job(self) -> str:
        return job_name(self.role.name, self.kind)

    @property
    def is_coverable(self) -> bool:
        return self.kind in COVERABLE

    @property
    def state(self) -> str:
        """Return a token that a form sends back to show that the shift has not changed since."""
        holder = "cancelled" if self.cancelled_at else self.holder_id
        return state_of(holder, self, self.kind)

    def set_hours(self, starts_at: datetime, ends_at: datetime) -> None:
        """Set the hours. The workday stays if they are mostly the same work as before."""
        day = self.unit.clock.date_of(starts_at)
        is_same_work = self.workday and Span(starts_at, ends_at).mostly_overlaps(self)
        self.workday = min(self.workday, day) if is_same_work else day
        self.starts_at, self.ends_at = starts_at, ends_at
        self.busy_until = busy_until(self.unit, starts_at, ends_at)

    @property
    def is_as_official(self) -> bool:
        hours = self.official_starts_at, self.official_ends_at
        is_same_holder = self.official_holder_id == self.holder_id
        return is_same_holder and (not self.holder_id or hours == (self.starts_at, self.ends_at))

    def mark_official(self) -> None:
        self.official_holder_id = None if self.cancelled_at else self.holder_id
        self.official_starts_at, self.official_ends_at = self.starts_at, self.ends_at


class Adjustment(models.Model):
    """An adjustment replaces a role's usual need for some hours. The newest one applies."""

    unit = models.ForeignKey(Unit, models.PROTECT, related_name="adjustments", db_index=False)
    role = models.ForeignKey(Role, models.PROTECT, related_name="+", db_index=False)
    starts_at = models.DateTimeField()
    ends_at = models.DateTimeField()
    needed = models.PositiveSmallIntegerField()
    # These name the crew that it was made for.
    day = models.DateField()
    part = models.PositiveSmallIntegerField()

    class Meta:
        indexes = [models.Index(name="adjustment_by_unit", fields=["unit", "ends_at"])]
