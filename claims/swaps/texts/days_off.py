"""Texts about days off. One answers a request, however many shifts that moves."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, timedelta

from django.conf import settings
from django.urls import reverse

from claims.roster.models import DaysOff, Shift
from claims.staff.changes import Change
from claims.staff.clockface import name_dates
from claims.staff.models import Person
from claims.staff.reach import her_devices, to_each_address
from claims.staff.texting import compose, short
from claims.swaps.texts import range_over, when
from notifications.outbox import Text, drop_texts_about, queue_texts
from notifications.terms import Importance

ANSWER, SHIFTS_OFF, TAKEN_BACK = "days off", "days off, with shifts", "days off taken back"
MOST_LISTED = 3


def tell_the_answer(change: Change, asked: DaysOff, lost: Sequence[Shift] = ()) -> None:
    dates = name_dates(asked.leave_from or asked.first, asked.last)
    says = f"your request for {dates} off is {asked.status}."
    if asked.status == DaysOff.Status.DECLINED:
        says += " Your shifts stay as they are."
    else:
        says += _of_her_shifts(change, lost, kept=list(asked.her_shifts(change.now)))
    kind = SHIFTS_OFF if lost else ANSWER
    texts = _texts(change, asked.person, kind, says, topic=asked.topic, until=asked.last)
    if lost:
        texts = [replace(one, hours=range_over(lost)) for one in texts]
    for one in texts if lost else ():
        settled = [range_over([shift]) for shift in lost]
        drop_texts_about([shift.topic for shift in lost], by=one, settled=settled)
    queue_texts(texts, cause=f"{asked.person.name} had asked for {asked} off.", now=change.now)


def tell_of_removal(change: Change, person: Person, first: date, last: date) -> None:
    says = (
        f"{short(change.by.name)} took back your days off for {name_dates(first, last)}. "
        "No shift has changed."
    )
    topic = f"leave:{change.unit.pk}/{change.unit.version}"
    texts = _texts(change, person, TAKEN_BACK, says, topic=topic, until=last)
    queue_texts(texts, cause=f"{person.name}'s approved leave was removed.", now=change.now)


def _texts(
    change: Change, person: Person, kind: str, says: str, *, topic: str, until: date
) -> list[Text]:
    unit, path = change.unit, reverse("days-off" if change.unit.takes_days_off else "mine")
    text = compose(
        unit=unit,
        phone=person.phone or "",
        occasion=topic,
        kind=kind,
        says=f"{says} See {settings.PUBLIC_URL}{path}",
        importance=Importance.ROUTINE if kind == ANSWER else Importance.ESSENTIAL,
        expires_at=unit.clock.instant(until + timedelta(days=2)),
        topic=topic,
        wide=kind != ANSWER,
    )
    devices = her_devices(person)
    return to_each_address(
        text, person, devices, unit=unit, now=change.now, pushed_as=says, path=path
    )


def _of_her_shifts(change: Change, lost: Sequence[Shift], kept: Sequence[Shift]) -> str:
    """She keeps those on her other units, the night before, and one that is under way."""
    unit, says = change.unit, ""
    if len(lost) > MOST_LISTED - bool(kept):
        says = f" You are off all {len(lost)} of your shifts here on those days."
    elif lost:
        says = f" You are not working {'; '.join(when(unit, one) for one in lost)}."
    if len(kept) > 1:
        return f"{says} You still work {len(kept)} others: check My shifts."
    for one in kept:
        where = "" if one.unit == unit else f" on {short(one.unit.name)}"
        says += f" You still work {when(one.unit, one)}{where}."
    return says
