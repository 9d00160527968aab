"""These steps undo what a change did besides moving hours: time off, postings, charge, needs."""

from collections.abc import Callable, Iterator, Sequence
from datetime import date, datetime
from typing import NamedTuple

from django.db.models import F

from claims.roster.leave import StoredLeave, restore_leave, stored_leave
from claims.roster.models import DaysOff, Shift
from claims.staff.changes import Change
from claims.staff.events import Kind
from claims.staff.formats.local_time import Span, dates_from, joined, name_dates
from claims.staff.merged import current_record, records_of
from claims.staff.models import Event, Person
from claims.swaps.checks import is_tied_up
from claims.swaps.lifecycle import closing_time, put_back_on_offer
from claims.swaps.models import Away, Posting
from claims.swaps.postings import take_off_offer
from claims.swaps.texts import announce, describe, postings
from claims.time_off.texts import tell_of_return, tell_of_undone_approval
from claims.undoing.reversals import Reversal, hours_of

TIME_OFF = [Kind.LEAVE, Kind.LEAVE_REMOVED, Kind.DAYS_OFF_APPROVED]


class Step(NamedTuple):
    says: str  # what the step will do
    run: Callable[[Change, Event], object]  # is given the event that records the undo


def steps_for(event: Event, now: datetime) -> Iterator[Step]:
    before = event.before or {}
    person = current_record(event.person or event.giver)
    if person and "leave" in before:
        yield from _time_off_steps(event, person, before["leave"])
    if "request" in before:
        yield _reopen_request(DaysOff.objects.select_related("person").get(pk=before["request"]))
    if event.kind == Kind.POSTED and not before.get("is_new"):
        yield from _withdrawals(Posting.with_trades.get(pk=before["number"]), now)
    if event.kind == Kind.WITHDRAWN:
        for number, *hours in before["offered"]:
            yield from _repostings(Posting.with_trades.get(pk=number), Span.read(hours), now)
    if event.kind == Kind.SHIFT_REQUIRES:
        yield from _requirement_steps(event, before["requires"])
    if event.kind == Kind.MADE_CHARGE:
        yield from _charge_steps(event, before["made_charge"])
    if event.kind == Kind.NEED_ADJUSTED:
        yield from _need_steps(event, before["adjustments"])


def _time_off_steps(event: Event, person: Person, stored: StoredLeave) -> Iterator[Step]:
    """Put back each day that no later change has touched."""
    first, last = _first_and_last(stored) if stored else (date.min, date.min)
    origin = _first_sick_call_that_day(event, person, first)
    stored, touched = (origin.before or {})["leave"], _days_since(origin, person, besides=event)
    current = stored_leave(event.unit, person, first, last)
    days = {day: was for day, was in stored.items() if was != current[day] and day not in touched}

    def restore(change: Change, _: Event) -> None:
        restore_leave(change.unit, person, days)
        if event.kind == Kind.VACATED:
            _forget_absence(event, person)
        if event.kind == Kind.LEAVE_REMOVED:
            _tell_of_restored_time_off(change, person, days)

    dates = name_dates(first, last)
    if event.kind == Kind.VACATED:
        yield Step(f"{person}'s sick call is removed.", restore)
    elif days and event.kind == Kind.LEAVE_REMOVED:
        yield Step(f"{person}'s time off for {dates} is restored.", restore)
    elif days:
        yield Step(f"The time off added for {person}, {dates}, is removed.", restore)


def _first_and_last(stored: StoredLeave) -> tuple[date, date]:
    return date.fromisoformat(min(stored)), date.fromisoformat(max(stored))


def _first_sick_call_that_day(event: Event, person: Person, day: date) -> Event:
    """Return the event, or an earlier sick call that was undone while this one kept the day off."""
    if event.kind != Kind.VACATED:
        return event
    undone_since = Event.objects.filter(undoes__isnull=False, pk__gt=event.pk).values("undoes")
    calls = event.unit.events.filter(kind=Kind.VACATED, giver__in=records_of(person))
    earlier = calls.filter(pk__lt=event.pk, change__in=undone_since)
    same_day = earlier.filter(facts__before__leave__has_key=str(day)).order_by("pk")
    return same_day.first() or event


def _days_since(event: Event, person: Person, *, besides: Event) -> set[str]:
    later = event.unit.events.not_undone().filter(pk__gt=event.pk, facts__isnull=False)
    later = later.exclude(pk=besides.pk)
    records = records_of(person)
    days: set[str] = set()
    for time_off in later.filter(kind__in=TIME_OFF, person__in=records):
        first, last = (date.fromisoformat((time_off.facts or {})[end]) for end in ("first", "last"))
        days.update(map(str, dates_from(first, last)))
    for sick_call in later.filter(kind=Kind.VACATED, giver__in=records):
        days.update((sick_call.before or {}).get("leave", ()))
    return days


def _forget_absence(sick_call: Event, person: Person) -> None:
    """Let the nurse be asked to work again, even if someone else has taken the hours."""
    pieces = Event.objects.filter(change=sick_call.change).values("shift_id")
    shifts = Shift.objects.pieces_of(*Shift.objects.filter(pk__in=pieces))
    Posting.objects.filter(shift__in=shifts, absent=person).update(absent=None)


def _tell_of_restored_time_off(change: Change, person: Person, restored: StoredLeave) -> None:
    """Tell a nurse who was told that approved days were removed."""
    first, last = _first_and_last(restored)
    approved = change.unit.days_off.filter(person=person).exclude(leave_from=None)
    if approved.touching(first, last).exists():
        tell_of_return(change, person, first, last)


def _reopen_request(asked: DaysOff) -> Step:
    def reopen(change: Change, _: Event) -> None:
        DaysOff.objects.filter(pk=asked.pk).update(
            status=DaysOff.Status.WAITING, leave_from=None, answers_undone=F("answers_undone") + 1
        )
        tell_of_undone_approval(change, asked)

    return Step(f"{asked.person}'s request for {asked} is pending again.", reopen)


def _withdrawals(first: Posting, now: datetime) -> Iterator[Step]:
    live = first.family().live().filter(closes_at__gt=now).with_details().order_by("starts_at")
    for hours in joined(live):
        yield _withdrawal(next(posting for posting in live if hours.covers(posting)), hours)


def _withdrawal(posting: Posting, hours: Span) -> Step:
    says = f"The post for {describe(posting.unit, hours)} is withdrawn."
    return Step(says, lambda change, _: take_off_offer(change, posting, hours))


def _repostings(posting: Posting, hours: Span, now: datetime) -> Iterator[Step]:
    pieces = Shift.objects.standing().pieces_of(posting.shift).filter(holder=posting.giver_id)
    shift = pieces.filter(starts_at__lte=hours.starts_at, ends_at__gte=hours.ends_at).first()
    if not shift or now >= closing_time(shift, hours) or is_tied_up(shift, hours):
        return

    def repost(change: Change, undo: Event) -> None:
        if again := put_back_on_offer(change, posting.reloaded(), shift, hours):
            announce(change, undo, postings.posted_on_behalf(change, again))

    yield Step(f"{describe(posting.unit, hours)} is posted again.", repost)


def _requirement_steps(event: Event, names: list[str]) -> Iterator[Step]:
    unchanged = Shift.objects.standing().filter(
        pk=event.shift_id or 0, requires=(event.facts or {})["names"]
    )
    if shift := unchanged.exclude(requires=names).first():
        says = (
            f"{describe(event.unit, shift)} requires {', '.join(names) or 'no qualification'} "
            "again."
        )
        yield Step(says, lambda *_: unchanged.update(requires=names))


def _charge_steps(event: Event, stored: dict[str, int | None]) -> Iterator[Step]:
    """Put back the earlier pick, unless someone else has been made charge since."""
    person = current_record(event.person)
    if not Shift.objects.filter(pk=event.shift_id or 0, made_charge=person).exists():
        return

    def restore(*_: object) -> None:
        for shift_id, person_id in stored.items():
            Shift.objects.filter(pk=shift_id).update(made_charge=Person.current_id(person_id))
        split_off = Shift.objects.pieces_of(*Shift.objects.filter(pk__in=stored))
        split_off.filter(made_charge=person).exclude(pk__in=stored).update(made_charge=None)

    [hours] = hours_of(event)
    yield Step(f"{person} is no longer charge for {describe(event.unit, hours)}.", restore)


def _need_steps(event: Event, ids: list[int]) -> Iterator[Step]:
    """Remove an adjustment, unless a later one has replaced it."""
    own, facts = event.unit.adjustments.filter(pk__in=ids), event.facts or {}
    [hours] = hours_of(event)
    later = event.unit.adjustments.filter(
        pk__gt=max(ids), role__name=facts["role"], starts_at__lt=hours.ends_at
    ).filter(ends_at__gt=hours.starts_at)
    if own.exists() and not later.exists():
        need = f"The {facts['role']} need for {describe(event.unit, hours)}"
        yield Step(f"{need} is {facts['was']} again.", lambda *_: own.delete())


def update_away(reversals: Sequence[Reversal]) -> None:
    """Bring the record of floats and low census into line with the hours that went back."""
    for reversal in reversals:
        for away in Away.objects.filter(event=reversal.event):
            undoing = reversal.event.unit.events.filter(undoes=reversal.event.change)
            undone = [hours for event in undoing for hours in hours_of(event)]
            still_away = away.hours_off.without(*undone)
            if still_away:
                away.starts_at = still_away[0].starts_at
            back_at = still_away[-1].ends_at if still_away else away.starts_at
            if back_at < away.ends_at:
                away.back_at = back_at
            away.save()
    if called_back := [side for side in reversals if side.event.kind == Kind.CALLED_BACK]:
        away = Away.objects.get(pk=called_back[0].before["away"])
        off_from = min(side.hours[0].starts_at for side in called_back)
        if away.back_at and off_from > away.back_at:  # The nurse has worked since, so this is new.
            away.pk, away.event, away.starts_at = None, None, off_from
        if away.starts_at < away.ends_at:
            away.back_at = None
            away.save()
