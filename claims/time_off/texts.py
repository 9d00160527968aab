"""These texts are about time off. A request gets one answer, however many shifts it affects."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime, timedelta

from django.conf import settings
from django.urls import reverse

from claims.roster.models import DaysOff, Shift
from claims.staff.changes import Change
from claims.staff.formats.local_time import Span, name_dates
from claims.staff.models import Person, Unit
from claims.staff.texting import compose, push_addresses, short, to_each_address
from claims.staff.unreachable import note_unreachable_people
from claims.swaps.texts import range_over, still_works_on, when
from notifications.outbox import Text, queue_texts
from notifications.terms import Importance

ANSWER, SHIFTS_OFF, TAKEN_BACK = "days off", "days off, with shifts", "days off taken back"
MOST_LISTED = 3


def send_time_off_answer(change: Change, asked: DaysOff, lost: Sequence[Span] = ()) -> None:
    texts = answer(asked, change.now, lost)
    queue_texts(texts, cause=f"{asked.person.name} had asked for {asked} off.", now=change.now)


def answer(asked: DaysOff, now: datetime, lost: Sequence[Span] = ()) -> list[Text]:
    """Write the answer to a request. `lost` is the shifts that its approval took away."""
    unit, dates = asked.unit, name_dates(asked.leave_from or asked.first, asked.last, now.date())
    says = f"Your time-off request for {dates} was {asked.status}."
    if asked.status == DaysOff.Status.DECLINED:
        says += " Your shifts have not changed."
    else:
        says += _describe_shifts(unit, lost, kept=list(asked.overlapping_shifts(now)))
    kind = SHIFTS_OFF if lost else ANSWER
    occasion = f"{asked.topic}/{asked.answers_undone}" if asked.answers_undone else asked.topic
    texts = _texts(unit, asked.person, kind, says, occasion=occasion, until=asked.last, now=now)
    hours = range_over(lost) if lost else None
    return [replace(text, topic=asked.topic, hours=hours) for text in texts]


def tell_of_removal(change: Change, person: Person, first: date, last: date) -> None:
    dates = name_dates(first, last, change.now.date())
    says = f"canceled your time off for {dates}. Your shifts have not changed."
    _tell_of_change(change, person, says, last)


def tell_of_undone_approval(change: Change, asked: DaysOff) -> None:
    says = f"undid the approval of your time off for {asked}. Your request is pending again."
    _tell_of_change(change, asked.person, says, asked.last)


def tell_of_return(change: Change, person: Person, first: date, last: date) -> None:
    _tell_of_change(
        change,
        person,
        f"restored your time off for {name_dates(first, last, change.now.date())}.",
        last,
    )


def _tell_of_change(change: Change, person: Person, says: str, last: date) -> None:
    note_unreachable_people(change, [person])
    unit, says = change.unit, f"{short(change.by.name)} {says}"
    occasion = f"leave:{unit.pk}/{unit.version}"
    texts = _texts(unit, person, TAKEN_BACK, says, occasion=occasion, until=last, now=change.now)
    queue_texts(texts, cause=f"{person.name}'s approved time off was changed.", now=change.now)


def _texts(
    unit: Unit, person: Person, kind: str, says: str, *, occasion: str, until: date, now: datetime
) -> list[Text]:
    path = reverse("days-off" if unit.takes_days_off else "mine")
    text = compose(
        unit=unit,
        phone=person.phone or "",
        occasion=occasion,
        kind=kind,
        says=f"{says} See {settings.PUBLIC_URL}{path}",
        importance=Importance.ROUTINE if kind == ANSWER else Importance.ESSENTIAL,
        expires_at=unit.clock.instant(until + timedelta(days=2)),
    )
    devices = push_addresses(person)
    return to_each_address(text, person, devices, unit=unit, now=now, pushed_as=says, path=path)


def _describe_shifts(unit: Unit, lost: Sequence[Span], kept: Sequence[Shift]) -> str:
    """Describe the shifts that the nurse loses and keeps.

    The nurse keeps shifts on other units, a shift from the night before, and a shift in progress.
    """
    says = ""
    if len(lost) > MOST_LISTED - bool(kept):
        says = f" You are off all {len(lost)} of your shifts here on those days."
    elif lost:
        says = f" You are not working {'; '.join(when(unit, hours) for hours in lost)}."
    if len(kept) > 1:
        return f"{says} You still work {len(kept)} other shifts. Check My shifts."
    return says + "".join(still_works_on(unit, shift) for shift in kept)
