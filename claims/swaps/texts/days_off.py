"""The one text that answers a request for days off."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from django.conf import settings
from django.urls import reverse

from claims.roster.models import DaysOff, Shift
from claims.staff.changes import Change
from claims.staff.clockface import name_dates
from claims.staff.reach import devices_of, to_each_address
from claims.staff.texting import compose, short
from claims.swaps.texts import range_over, when
from notifications.outbox import drop_texts_about, queue_texts
from notifications.terms import Importance

ANSWER, SHIFTS_OFF = "days off", "days off, with shifts"
MOST_LISTED = 3


def tell_the_answer(change: Change, asked: DaysOff, lost: Sequence[Shift] = ()) -> None:
    unit, person, path = change.unit, asked.person, reverse("days-off")
    dates = name_dates(asked.leave_from or asked.first, asked.last)
    says = f"your request for {dates} off is {asked.status}."
    if asked.status == DaysOff.Status.DECLINED:
        says += " Your shifts stay as they are."
    else:
        says += _of_her_shifts(change, lost, kept=list(asked.her_shifts(change.now)))
    text = compose(
        unit=unit,
        phone=person.phone or "",
        occasion=asked.topic,
        kind=SHIFTS_OFF if lost else ANSWER,
        says=f"{says} See {settings.PUBLIC_URL}{path}",
        importance=Importance.ESSENTIAL if lost else Importance.ROUTINE,
        expires_at=unit.clock.instant(asked.last + timedelta(days=2)),
        topic=asked.topic,
        wide=bool(lost),
    )
    if lost:
        text = replace(text, hours=range_over(lost))
    devices = devices_of([person]).get(person.pk, [])
    texts = to_each_address(
        text, person, devices, unit=unit, now=change.now, pushed_as=says, path=path
    )
    for one in texts if lost else ():
        settled = [range_over([shift]) for shift in lost]
        drop_texts_about([shift.topic for shift in lost], by=one, settled=settled)
    queue_texts(texts, cause=f"{person.name} had asked for {asked} off.", now=change.now)


def _of_her_shifts(change: Change, lost: Sequence[Shift], kept: Sequence[Shift]) -> str:
    """She keeps those on her other units, and one that is under way."""
    unit, says = change.unit, ""
    if len(lost) > MOST_LISTED - 2 * bool(kept):
        says = f" You are off all {len(lost)} of your shifts here on those days."
    elif lost:
        says = f" You are not working {'; '.join(when(unit, one) for one in lost)}."
    if len(kept) > 1:
        return f"{says} You still work {len(kept)} others: check My shifts."
    for one in kept:
        where = "" if one.unit == unit else f" on {short(one.unit.name)}"
        says += f" You still work {when(one.unit, one)}{where}."
    return says
