"""A lost text cannot be resent after newer texts, so its reader is told their current shifts."""

from dataclasses import replace
from datetime import timedelta
from typing import TYPE_CHECKING

from django.conf import settings
from django.db.models import Q
from django.urls import reverse

from claims.roster.models import Shift
from claims.rules.kinds import FLOOR
from claims.staff.changes import TIMER, Change, changing
from claims.staff.formats.local_time import Hours, Span, joined
from claims.staff.models import Membership, Person, Unit
from claims.staff.texting import compose, short
from claims.swaps.absences.texts import WHILE_WAITING
from claims.swaps.texts import hours_worked, range_over, when
from claims.texting.failovers import CORRECTION
from claims.texting.last_look import is_out_of_date
from claims.time_off.texts import TAKEN_BACK
from notifications import follow_up
from notifications.database import database_now
from notifications.questions import lost_before_later_news, lost_texts
from notifications.queue.timers import chore
from notifications.terms import Importance

if TYPE_CHECKING:
    from notifications.models import Message

# Past these limits, an hour-by-hour text would be hard to read, so the shifts are listed instead.
LONGEST_PERIOD, MOST_SPANS = timedelta(hours=24), 5
MOST_LISTED = 3
# A list of shifts would not say what these said, so they stay on the board for someone to call.
NOT_RESTATED = [TAKEN_BACK, CORRECTION, *WHILE_WAITING]


@chore("restate_lost_texts", every=timedelta(seconds=10))
def restate_lost_texts() -> None:
    now = database_now()
    for message in lost_texts(now):
        if is_out_of_date(message, now):
            follow_up.retire(message)
    for message in lost_before_later_news(now).exclude(kind__in=NOT_RESTATED):
        unit_id = Unit.id_of_scope(message.scope)
        here = Membership.objects.filter(Q(left_at=None) | Q(is_guest=True), unit=unit_id)
        if not (reader := here.filter(person__phone=message.recipient).first()):
            continue
        with changing(unit_id, by=TIMER) as change:
            change.lock_people(reader.person_id)  # so that no other unit moves their hours
            lost = follow_up.lock_text(message.pk, scope=message.scope)
            is_same_phone = lost.recipient == message.recipient
            if lost.is_flagged and is_same_phone and lost.expires_at > change.now:
                _restate(change, lost, reader.person)


def _restate(change: Change, lost: "Message", person: Person) -> None:
    unit, hours = change.unit, Span(change.now, lost.expires_at)
    if lost.hours:
        hours = Span(lost.hours.lower, lost.hours.upper)
    shifts = person.shifts.during(*hours).select_related("unit").order_by("starts_at")
    here = [shift for shift in shifts if shift.unit == unit]
    works: list[Hours] = [
        *joined(shift for shift in here if shift.kind == FLOOR),
        *(shift for shift in here if shift.kind != FLOOR),
    ]
    works.sort(key=Span.of)
    elsewhere = [shift for shift in shifts if shift.unit != unit]
    # A shift on another unit counts twice, because the text needs room for that unit's name.
    spans = len(works) + 2 * len(elsewhere) + len(hours.without(*shifts))
    is_brief = bool(lost.hours) and hours.length <= LONGEST_PERIOD and spans <= MOST_SPANS
    if is_brief:
        says = _hour_by_hour(unit, hours, works, elsewhere)
    else:
        hours = Span(max(hours.starts_at, min(change.now, hours.ends_at)), hours.ends_at)
        says = _list_shifts(unit, hours, [span for span in works if span.ends_at > change.now])
    text = compose(
        unit=unit,
        phone=lost.recipient,
        occasion=f"lost:{lost.pk}",
        kind="restatement",
        says=f"You may have missed a text. {says}",
        importance=Importance.ESSENTIAL,
        expires_at=lost.expires_at,
    )
    covered = range_over([hours, *works, *(elsewhere if is_brief else [])])
    text = replace(text, hours=covered)
    cause = f"A text to {person.name} was lost, and newer texts have gotten through."
    covers_hours = covered if is_brief else None
    follow_up.replace_lost_texts(
        text, lost=lost, covers_hours=covers_hours, cause=cause, now=change.now
    )


def _hour_by_hour(unit: Unit, hours: Span, works: list[Hours], elsewhere: list[Shift]) -> str:
    says = f"Here is your current schedule.{hours_worked(unit, works)}"
    for shift in elsewhere:
        there = hours_worked(shift.unit, [shift]).removesuffix(".")
        says += f"{there} on {short(shift.unit.name)}."
    if is_off := hours.without(*works, *elsewhere):
        says += f" You are not working {' or '.join(when(unit, span) for span in is_off)}."
    return says


def _list_shifts(unit: Unit, hours: Span, works: list[Hours]) -> str:
    # Times are given as well as dates, or a night shift at either end would be in doubt.
    period = f"From {unit.clock.moment(hours.starts_at)} to {unit.clock.moment(hours.ends_at)}"
    listed = [when(unit, span) for span in works[:MOST_LISTED]]
    if more := len(works) - len(listed):
        listed.append(f"and {more} more")
    shifts = f"you work here only {'; '.join(listed)}" if works else "you do not work here"
    return f"{period} {shifts}. See {settings.PUBLIC_URL}{reverse('mine')}"
