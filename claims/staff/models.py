import secrets
from collections.abc import Collection
from datetime import date, time, timedelta
from typing import Any

from django.conf import settings
from django.contrib.auth.base_user import AbstractBaseUser
from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.db.models import Q
from django.db.models.functions import Lower, Now

from claims.staff.audit import AuditEntry as AuditEntry
from claims.staff.employment import Employment
from claims.staff.events import Kind, kind_choices
from claims.staff.formats.local_time import LocalClock, Span, local_clock_for
from claims.staff.formats.names import (
    EMPLOYEE_ID_LENGTH,
    PERSON_NAME_LENGTH,
    ROLE_NAME_LENGTH,
    UNIT_NAME_LENGTH,
)
from claims.staff.sentences import Story, sentence_for


class Unit(models.Model):
    name = models.CharField(max_length=UNIT_NAME_LENGTH)
    timezone = models.CharField("time zone", max_length=64)
    phone_region = models.CharField(max_length=2, default="US")
    clock_24h = models.BooleanField(default=False)
    handover_minutes = models.PositiveSmallIntegerField(default=30)
    desk_phone = models.CharField(max_length=16, blank=True)
    requires_phone_call = models.BooleanField(default=False, db_default=False)  # to call off
    summary_time = models.TimeField(default=time(6))
    takes_days_off = models.BooleanField(default=False, db_default=False)  # time-off requests
    days_off_close = models.DateField(null=True)  # the last day to make a time-off request
    # These are stored on the unit's row, so that judging a page of postings costs no query.
    # Other packages in `claims` read them.
    rules = models.JSONField(default=dict)  # what differs from the defaults
    needs = models.JSONField(default=list)
    filling = models.JSONField(default=dict, db_default={})  # what differs from the defaults
    # These decide whom the unit's open shifts reach once they are widened.
    invites_pool = models.BooleanField(default=False, db_default=False)
    sisters = ArrayField(models.BigIntegerField(), default=list, db_default=[])  # units' ids
    # This maps each holiday's name to its "MM-DD", or to "" for one that ShiftSwap offers.
    holidays = models.JSONField(default=dict, db_default={})
    # Most units have no sign-up, orientee, adjusted need or message. Each of these is when the
    # last one ends, so that pages can skip its query afterward.
    has_signups_until = models.DateField(null=True)
    has_orientees_until = models.DateField(null=True)
    has_adjustments_until = models.DateTimeField(null=True)
    has_messages_until = models.DateTimeField(null=True)
    # Every change increments this first, which locks the unit and tells pages to refresh.
    version = models.BigIntegerField(default=0)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(Lower("name"), name="unit_name_once")]

    def __str__(self) -> str:
        return self.name

    @property
    def clock(self) -> LocalClock:
        return local_clock_for(self.timezone, self.clock_24h)

    @property
    def handover(self) -> timedelta:
        return timedelta(minutes=self.handover_minutes)

    def has_signups_on_or_after(self, day: date) -> bool:
        return day <= (self.has_signups_until or date.min)

    @property
    def widens(self) -> bool:
        return self.invites_pool or bool(self.sisters)

    @property
    def scope(self) -> str:
        """Return the tag for this unit's texts in the outbox, which knows nothing about units."""
        return f"unit:{self.pk}"

    @staticmethod
    def id_of_scope(scope: str) -> int:
        return int(scope.removeprefix("unit:"))

    def allowance_key_for(self, person_id: int | None) -> str:
        """Return the tag for texts that a person's own swaps on this unit have triggered."""
        return f"{self.scope}/person:{person_id}" if person_id else ""


class Role(models.Model):
    """A role is a job on one unit, in the unit's own words, such as RN, LPN or CNA."""

    unit = models.ForeignKey(Unit, models.PROTECT, related_name="roles", db_index=False)
    name = models.CharField(max_length=ROLE_NAME_LENGTH)
    requires = ArrayField(models.TextField(), default=list)  # qualifications, such as a license
    covered_by = ArrayField(models.TextField(), default=list)  # other roles that may fill in

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint("unit", Lower("name"), name="role_name_once")]

    def __str__(self) -> str:
        return self.name


def new_feed_token() -> str:
    return secrets.token_urlsafe(24)


class Person(AbstractBaseUser):
    """A person's password is never usable. Replacing it revokes their links and sessions."""

    name = models.CharField(max_length=PERSON_NAME_LENGTH)
    phone = models.CharField(max_length=16, null=True, unique=True)
    is_active = models.BooleanField(default=True)
    feed_token = models.TextField(unique=True, default=new_feed_token)  # in the calendar URL
    # These have the format of `Membership.qualifications`, and are copied into each membership.
    licences = models.JSONField(default=dict, db_default={})
    hired_on = models.DateField(null=True)
    employment = models.TextField(default=Employment.STAFF.value, db_default=Employment.STAFF.value)
    # This is the `Access` that the person has on every unit, or 0.
    house_access = models.SmallIntegerField(default=0, db_default=0)
    views_all = models.BooleanField(default=False, db_default=False)  # view-only, on every unit
    # Only an administrator sets this, unlike an employee id. It is stored in lowercase.
    hospital_id = models.TextField(default="", db_default="")
    sign_on_issuer = models.TextField(default="", db_default="")
    sign_on_subject = models.TextField(default="", db_default="")
    locked_out_at = models.DateTimeField(null=True)  # by the directory; schedulers cannot undo it

    welcomed = models.BooleanField(default=False)  # has seen the text choices and the terms
    wants_offers = models.BooleanField(default=True)
    daily_offer_cap = models.PositiveSmallIntegerField(default=3)
    quiet_from = models.TimeField(default=time(22))
    quiet_until = models.TimeField(default=time(7))
    wake_for_urgent = models.BooleanField(default=False)
    uses_push = models.BooleanField(default=False, db_default=False)  # has ever turned push on
    # If this is set, offers and reminders are pushed instead of texted.
    push_in_place = models.BooleanField(default=False, db_default=False)
    recovery_digest = models.TextField(default="", db_default="")
    paused_until = models.DateTimeField(null=True)  # after triggering too many texts
    # This is set on a duplicate record, which is kept because the history names it.
    merged_into = models.ForeignKey("self", models.PROTECT, null=True, related_name="absorbed")
    # The merge dropped this number, but uploaded files may still have it.
    dropped_phone = models.CharField(max_length=16, default="")

    USERNAME_FIELD = "phone"
    # These are set by the same query that loads the person for a request.
    loaded_memberships: "list[Membership] | None" = None
    other_units_worked: Collection[Unit] = ()  # as a guest, or before leaving their staff
    sign_on_is_required = False  # for people with raised access
    some_unit_widens = True

    class Meta:
        constraints = [
            models.UniqueConstraint(
                "hospital_id", condition=~Q(hospital_id=""), name="hospital_id_once"
            )
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def has_linked_account(self) -> bool:
        """Return whether the person has an account linked with the current sign-on provider.

        A link to a provider that the hospital no longer uses gives no access.
        """
        is_current_issuer = self.sign_on_issuer.rstrip("/") == settings.OIDC_ISSUER.rstrip("/")
        return bool(self.sign_on_subject) and is_current_issuer

    @property
    def has_hospital_wide_access(self) -> bool:
        return bool(self.house_access or self.views_all)

    @property
    def is_administrator(self) -> bool:
        return self.is_active and self.house_access == Access.SCHEDULER

    @property
    def push_owner(self) -> str:
        """Return the tag for this person's push subscriptions, which know nothing about people."""
        return f"person:{self.pk}"

    @classmethod
    def current_id(cls, person_id: int | None) -> int | None:
        """Return the current id for a stored id, such as a timer's, whose record may be merged."""
        records = cls.objects.filter(pk__in=filter(None, [person_id]))
        return records.values_list("merged_into", flat=True).first() or person_id


class Access(models.IntegerChoices):
    """Each level includes those below it."""

    NURSE = 1, "Nurse"
    CHARGE = 2, "Charge"
    SCHEDULER = 3, "Scheduler"


# This matches the memberships whose person can act as a scheduler.
SCHEDULES = Q(access=Access.SCHEDULER) | Q(person__house_access=Access.SCHEDULER)


class MembershipQuerySet(models.QuerySet["Membership"]):
    def current(self) -> "MembershipQuerySet":
        return self.filter(left_at__isnull=True)

    def without_guests(self) -> "MembershipQuerySet":
        """Return current and former staff, leaving out guests."""
        return self.filter(is_guest=False)

    def with_details(self) -> "MembershipQuerySet":
        return self.select_related("person", "role")


class Membership(models.Model):
    person = models.ForeignKey(Person, models.PROTECT, related_name="memberships")
    unit = models.ForeignKey(Unit, models.PROTECT, related_name="memberships", db_index=False)
    role = models.ForeignKey(Role, models.PROTECT, related_name="+")
    access = models.SmallIntegerField(choices=Access, default=Access.NURSE)
    employee_id = models.CharField(max_length=EMPLOYEE_ID_LENGTH, blank=True)
    # This maps each name to its last valid day, in ISO format, or to null if it never expires.
    qualifications = models.JSONField(default=dict)
    on_8_80 = models.BooleanField(default=False)  # overtime by 8/80, not by the 40-hour week
    fte = models.DecimalField(max_digits=3, decimal_places=2, null=True)
    usual_shift = models.TextField(default="", db_default="")  # a `UsualShift`, if known
    takes_shifts = models.BooleanField(default=True, db_default=True)  # false for most managers
    signup_group = models.PositiveSmallIntegerField(null=True)  # from 0, once the staff is split
    orienting_until = models.DateField(null=True)  # the last day of orientation
    preceptor = models.ForeignKey(
        Person, models.PROTECT, null=True, related_name="+", db_index=False
    )
    invited_at = models.DateTimeField(null=True)
    left_at = models.DateTimeField(null=True)
    # A guest has worked some hours on the unit but was never on its staff. `left_at` is set too.
    is_guest = models.BooleanField(default=False, db_default=False)

    objects = MembershipQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint("unit", "person", name="member_once"),
            models.UniqueConstraint(
                "unit", "employee_id", condition=~Q(employee_id=""), name="employee_id_once"
            ),
        ]

    @property
    def has_left(self) -> bool:
        """Return whether the member has left. A guest has left only on leaving the hospital."""
        return bool(self.left_at) and not (self.is_guest and self.person.is_active)

    def is_orienting_on(self, day: date) -> bool:
        return self.orienting_until is not None and day <= self.orienting_until


class EventQuerySet(models.QuerySet["Event"]):
    def about_shifts(self, shift_ids: Collection[int]) -> "EventQuerySet":
        return self.filter(Q(shift_id__in=shift_ids) | Q(other_shift_ids__overlap=list(shift_ids)))

    def not_undone(self) -> "EventQuerySet":
        """Leave out the changes that were undone, and their undoing."""
        undoing = Event.objects.filter(undoes=models.OuterRef("change"))
        return self.filter(~models.Exists(undoing), undoes=None)

    def for_reading(self) -> "EventQuerySet":
        return self.select_related("actor", "person", "giver", "taker")


def _optional_person() -> "models.ForeignKey[Person | None, Person | None]":
    return models.ForeignKey(Person, models.PROTECT, null=True, related_name="+", db_index=False)


class Event(models.Model):
    """An event records who did what, and when. A trigger refuses to change or delete a row."""

    unit = models.ForeignKey(Unit, models.PROTECT, related_name="events", db_index=False)
    at = models.DateTimeField()
    kind = models.TextField(choices=kind_choices)
    actor = _optional_person()
    person = _optional_person()  # whom the event is about, unless it is about hours
    giver = _optional_person()  # who had the hours
    taker = _optional_person()  # who got the hours, or would get them
    starts_at = models.DateTimeField(null=True)
    ends_at = models.DateTimeField(null=True)
    shift_id = models.BigIntegerField(null=True, db_index=True)  # shifts belong to a layer above
    other_shift_ids = ArrayField(models.BigIntegerField(), db_default=[], default=list)
    # This is the rest of the data that the sentence needs. It is null in an event from the first
    # release, which stored only the summary.
    facts = models.JSONField(null=True)
    summary = models.TextField()  # the sentence as first written, which History searches
    private = models.TextField(blank=True)  # a reason, for charge nurses and schedulers only
    overtime = models.DurationField(default=timedelta())  # added, or removed by an undo
    trace = models.TextField(blank=True)
    change = models.UUIDField(null=True)  # the same for events that are undone together
    undoes = models.UUIDField(null=True)  # the change that this event undoes

    objects = EventQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(name="event_by_unit", fields=["unit", "-id"]),
            models.Index(name="event_by_time", fields=["unit", "at"]),
            GinIndex(name="event_by_other_shift", fields=["other_shift_ids"], fastupdate=False),
            models.Index(name="event_by_change", fields=["change"], condition=~Q(change=None)),
            models.Index(name="event_undoing", fields=["undoes"], condition=~Q(undoes=None)),
        ]

    @property
    def shift_ids(self) -> list[int]:
        return [self.shift_id, *self.other_shift_ids] if self.shift_id else []

    @property
    def before(self) -> dict[str, Any] | None:
        """Return what an undo needs to know of how things stood, or None if there is no undo."""
        return self.facts.get("before") if self.facts and self.change else None

    @property
    def sentence(self) -> str:
        if self.facts is None:
            return self.summary
        person, giver, taker = (str(party or "") for party in (self.person, self.giver, self.taker))
        start, end = self.starts_at, self.ends_at
        span = Span(start, end) if start and end else None
        by = self.actor.name if self.actor else self.facts["by"]
        story = Story(self.unit.clock, by, person, giver, taker, span, self.facts)
        return sentence_for(Kind(self.kind), story)


class SignOnRequired(models.Model):
    """While this table has its one row, people with raised access must use single sign-on."""


class Submission(models.Model):
    """A submission is a form that has been processed and must not be processed again."""

    digest = models.TextField(primary_key=True)
    at = models.DateTimeField(db_default=Now(), db_index=True)
