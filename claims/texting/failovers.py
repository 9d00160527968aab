"""A failover can lose changes that people were texted about, so each person gets a correction."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import date, datetime, timedelta

from django.conf import settings
from django.urls import reverse

from claims.roster.models import Shift
from claims.rules.kinds import ON_CALL
from claims.staff.changes import TIMER, Actor, Change, changing
from claims.staff.events import Kind
from claims.staff.formats.local_time import dates_from, day_name
from claims.staff.models import Access, Membership, Person, Unit
from claims.staff.refusals import AlreadyDone
from claims.staff.texting import (
    ROOM_IN_TWO_SEGMENTS,
    compose,
    devices_of,
    people_at,
    push_addresses,
    short,
    to_each_address,
)
from claims.swaps.models import ForgottenText
from claims.swaps.texts import when
from notifications.carrier.failovers import forgotten_texts, new_failovers
from notifications.channels.base import Outgoing
from notifications.database import database_now
from notifications.outbox import queue_texts
from notifications.queue.timers import chore
from notifications.terms import PUSH, Importance

CORRECTION = "correction"
OPENING = "A system failure lost some recent changes, so an earlier text may be wrong."
MAY_BE_WRONG = (
    "A system failure may have lost some recent changes, so an earlier notification may be wrong. "
    "Check your shifts."
)
USEFUL_FOR = timedelta(days=1)
DAY, YEAR = timedelta(days=1), timedelta(days=366)
MOST_LISTED = 3
# Leaving out a day could cause a missed shift, so a correction may come close to Twilio's limit
# of 1,600 characters.
ROOM_FOR_DAYS = 1500


@chore("correct_forgotten_texts", every=timedelta(seconds=5))
def correct_forgotten_texts() -> None:
    for failed_over_at in new_failovers():
        _warn_browsers(failed_over_at)
    for texts in forgotten_texts(database_now()):
        dealt_with = ForgottenText.objects.in_bulk([text.sid for text in texts], field_name="sid")
        people, units = people_at({text.phone for text in texts}), list(Unit.objects.all())
        by_reader = defaultdict(list)
        for text in texts:
            person = people.get(text.phone)
            if person and person.is_active and text.sid not in dealt_with:
                by_reader[person, _unit_of(text, person, units)].append(text)
        for (person, unit), own_texts in by_reader.items():
            with changing(unit.pk, by=TIMER) as change:
                # Their number may have changed while others were being corrected.
                if (reader := change.lock_person(person.pk)).is_active:
                    correct_texts(change, reader, own_texts)


def follow_up_forgotten_texts(*, by: Actor, unit: Unit, through: int) -> None:
    """Take forgotten texts off the board. `through` is the id of the last text on the page."""
    with changing(unit.pk, by=by, access=Access.CHARGE) as change:
        shown = unit.forgotten_texts.filter(pk__lte=through, followed_up=False)
        if not (names := sorted(set(shown.values_list("person__name", flat=True)))):
            raise AlreadyDone("Someone has already followed up.")
        shown.update(followed_up=True, body="")
        facts = {"to": ", ".join(names), "text": "lost change"}
        change.record(Kind.TEXT_FOLLOWED_UP, facts=facts)


def _warn_browsers(failed_over_at: datetime) -> None:
    """Warn everyone who gets pushes, since no push service can say which ones were forgotten."""
    members = Membership.objects.current().filter(person__uses_push=True).select_related("person")
    home_units = {member.person: member.unit_id for member in members.order_by("-unit_id")}
    devices = devices_of(home_units)
    for user in (user for user in home_units if user.pk in devices):
        with changing(home_units[user], by=TIMER) as change:
            person = change.lock_person(user.pk)
            warning = compose(
                unit=change.unit,
                phone=person.phone or "",
                occasion=f"failover:{failed_over_at.timestamp()}",
                kind=CORRECTION,
                says=MAY_BE_WRONG,
                importance=Importance.ESSENTIAL,
                expires_at=change.now + USEFUL_FOR,
            )
            messages = to_each_address(
                warning,
                person,
                push_addresses(person),
                unit=change.unit,
                now=change.now,
                pushed_as=MAY_BE_WRONG,
                path=reverse("mine"),
            )
            pushes = [message for message in messages if message.channel == PUSH]
            queue_texts(pushes, cause="The database failed over.", now=change.now)


def _unit_of(text: Outgoing, person: Person, units: Sequence[Unit]) -> Unit:
    """Return the unit whose name begins the text, or else the first of the person's units.

    Every text begins with its unit's name, but the failover may have lost a renaming too.
    """
    named = (unit for unit in units if text.body.startswith(f"{short(unit.name)}: "))
    return next(named, None) or person.memberships.current().earliest("unit_id").unit


def correct_texts(change: Change, person: Person, texts: Sequence[Outgoing]) -> None:
    """Record that these texts were forgotten, and tell the person what their shifts are now."""
    unit, today = change.unit, change.unit.clock.date_of(change.now)
    change.lock_people(person.pk)  # so that no other unit moves their hours meanwhile
    days_in = {text: _days_named_in(text.body, today) for text in texts}
    rows = [
        ForgottenText(
            sid=text.sid,
            unit=unit,
            person=person,
            sent_at=text.sent_at,
            body=text.body if days_in[text] else "",
        )
        for text in texts
    ]
    ForgottenText.objects.bulk_create(rows, ignore_conflicts=True)
    link = f" Check all your shifts: {settings.PUBLIC_URL}{reverse('mine')}"
    days = {day for named in days_in.values() for day in named}
    room = (ROOM_FOR_DAYS if days else ROOM_IN_TWO_SEGMENTS) - len(f"{OPENING} {link}")
    says = f"{OPENING} {_how_shifts_stand(change, person, days, room)}"
    correction = compose(
        unit=unit,
        phone=person.phone or "",
        occasion=f"forgotten:{texts[-1].sid}",
        kind=CORRECTION,
        says=says + link,
        importance=Importance.ESSENTIAL,
        expires_at=change.now + USEFUL_FOR,
    )
    messages = to_each_address(
        correction,
        person,
        push_addresses(person),
        unit=unit,
        now=change.now,
        pushed_as=says,
        path=reverse("mine"),
    )
    cause = f"The database failed over, and lost a change that {person.name} was texted about."
    queue_texts(messages, cause=cause, now=change.now)


def _days_named_in(body: str, today: date) -> list[date]:
    return [
        day
        for day in dates_from(today - DAY, today + YEAR)
        if re.search(rf"{day_name(day)}\b", body)
    ]


def _how_shifts_stand(change: Change, person: Person, days: Collection[date], room: int) -> str:
    """Describe as many of `days` as fit in `room`. With no days, list the person's next shifts."""
    shifts = person.shifts.standing().select_related("unit").order_by("starts_at")

    def name_shifts(listed: Sequence[Shift]) -> list[str]:
        is_here = all(shift.unit == change.unit for shift in listed)
        return [
            when(shift.unit, shift) + ("" if is_here else f" on {short(shift.unit.name)}")
            for shift in listed
        ]

    def describe_day(day: date) -> str:
        clock = change.unit.clock
        if that_day := list(shifts.during(clock.instant(day), clock.instant(day + DAY))):
            verb = "have" if any(shift.kind == ON_CALL for shift in that_day) else "work"
            listed = " and ".join(name_shifts(that_day))
            return f"You {verb} {listed}, and nothing else on {day_name(day)}."
        return f"You are not working {day_name(day)}."

    def next_shifts(count: int) -> str:
        more = f" and {len(coming) - count} more" if coming[count:] else ""
        return f"Your next shifts: {'; '.join(name_shifts(coming[:count]))}{more}."

    def first_days(count: int) -> str:
        more = f" {len(days) - count} more days may differ." if count < len(days) else ""
        return " ".join(sentences[:count]) + more

    if sentences := [describe_day(day) for day in sorted(days)]:
        choices = [first_days(count) for count in range(len(days), 0, -1)]
    elif coming := list(shifts.filter(ends_at__gt=change.now)):
        choices = [next_shifts(count) for count in range(MOST_LISTED, 0, -1)]
    else:
        choices = ["You have no shifts scheduled."]
    return next((choice for choice in choices if len(choice) <= room), choices[-1])
