"""These actions open a period for sign-up, close it, reopen it and cancel it."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import date, datetime, time, timedelta

from django.db.models import Count, Max

from claims.planning.grid.letters import common_times
from claims.planning.grid.publishing import draft_rows
from claims.planning.grid.sketch import DAY, WEEK, week_of
from claims.planning.grid.undoing import forget_steps
from claims.roster.models import SignUp
from claims.rules.commitments import Commitments, Minimum
from claims.signup import texts
from claims.signup.groups import MOST_GROUPS, split_staff
from claims.signup.spots import roles_with_needs
from claims.signup.timers import arm_timers
from claims.staff.changes import Actor, Change, changing
from claims.staff.events import Kind
from claims.staff.models import Access, Person, Unit
from claims.staff.refusals import AlreadyDone, Code, Refusal
from claims.swaps.new_shifts import require_within_two_years
from notifications.queue.timers import disarm

USUAL_WEEKS, MOST_WEEKS = 6, 12
USUAL_TURN = timedelta(days=2)
USUAL_CLOSING_TIME = time(17)


def open_signup(
    *,
    by: Actor,
    unit: Unit,
    first: date,
    last: date,
    closes_at: datetime | None = None,
    groups: int = 1,
    turn: timedelta = USUAL_TURN,
    minimums: Mapping[Minimum, int] | None = None,
) -> SignUp:
    """Open a period to its first group. The default minimums are those of the last period."""
    with changing(unit.pk, by=by, access=Access.SCHEDULER) as change:
        unit, now = change.unit, change.now
        _require_can_open(change, first, last)
        if not 1 <= groups <= MOST_GROUPS:
            raise Refusal(Code.BAD_INPUT, f"Split the staff into at most {MOST_GROUPS} groups.")
        signup = SignUp(
            unit=unit,
            first=first,
            last=last,
            opened_at=now,
            closes_at=closes_at or usual_closing(unit, first, now),
            groups=groups,
            first_group=split_staff(unit, groups),
            turn=turn,
            minimums=dict(usual_minimums(unit, first, last) if minimums is None else minimums),
            usual_times=[
                [f"{start:%H:%M}", f"{end:%H:%M}"] for start, end in common_times(unit, now)
            ],
        )
        _require_time_to_pick(signup, now)
        _require_minimums_can_be_met(signup)
        signup.save()
        _note_last_day(unit)
        _record(change, Kind.SIGNUP_OPENED, signup)
        arm_timers(signup, now)
        return signup


def close_signup(*, by: Actor, signup: SignUp) -> SignUp:
    with changing_signup(signup, by=by) as (change, signup):
        if not signup.is_open(change.now):
            raise AlreadyDone(f"Sign-up for {signup} is already closed.")
        _set_closing(change, signup, change.now)
        return signup


def change_closing(*, by: Actor, signup: SignUp, closes_at: datetime) -> None:
    """Move the closing time. This reopens a closed sign-up, unless picks have been moved."""
    with changing_signup(signup, by=by) as (change, signup):
        if closes_at == signup.closes_at:
            raise AlreadyDone("The closing time has not changed.")
        if not signup.is_open(change.now):
            if has_moved_picks(signup, change.now):
                says = "Some picks have been moved. Start over from the picks before you reopen."
                raise Refusal(Code.TIED_UP, says)
            # An undo could now take away a nurse's pick.
            forget_steps(draft_rows(change.unit, change.now, signup))
        _set_closing(change, signup, closes_at)
        _require_time_to_pick(signup, change.now)
        arm_timers(signup, change.now)


def cancel_signup(*, by: Actor, signup: SignUp) -> None:
    """Delete a period with its picks and proposals. Schedulers' own edits stay in the draft."""
    with changing_signup(signup, by=by) as (change, signup):
        pickers = Person.objects.filter(pk__in=signup.picks.values("person"))
        texts.tell_of_canceling(change, signup, list(pickers))
        rows = draft_rows(change.unit, change.now, signup)
        proposed = list(rows.filter(added_by__reason__gt="").values_list("pk", flat=True))
        forget_steps(rows)
        rows.filter(pk__in=proposed).delete()
        rows.picked().delete()
        disarm(signup.topic)
        _record(change, Kind.SIGNUP_CANCELED, signup)
        signup.delete()
        _note_last_day(change.unit)


@contextmanager
def changing_signup(signup: SignUp, *, by: Actor) -> Iterator[tuple[Change, SignUp]]:
    """Lock the unit for a scheduler, and read a period again that is not yet published."""
    with changing(signup.unit_id, by=by, access=Access.SCHEDULER) as change:
        current = reload_signup(change, signup)
        if current.published_at:
            raise AlreadyDone(f"The schedule for {current} has already been published.")
        yield change, current


def reload_signup(change: Change, signup: SignUp) -> SignUp:
    """Read a period again under its unit's lock."""
    if current := change.unit.signups.filter(pk=signup.pk).first():
        return current
    raise Refusal(Code.CANCELLED, "This sign-up was canceled.")


def has_moved_picks(signup: SignUp, now: datetime) -> bool:
    return draft_rows(signup.unit, now, signup).standing().picked().count() < signup.picks.count()


def require_closed(signup: SignUp, now: datetime) -> None:
    if signup.is_open(now):
        raise Refusal(Code.TIED_UP, "Staff can still pick shifts. Close sign-up first.")


def next_dates(unit: Unit, now: datetime) -> tuple[date, date]:
    """Suggest the six weeks that follow the schedule, with at least a week to sign up."""
    today = unit.clock.date_of(now)
    ahead = unit.shifts.standing().on_the_floor().filter(workday__gte=today)
    sizes = dict(ahead.values_list("workday").annotate(size=Count("pk")))
    # A few shifts that were added beyond the end of the schedule do not extend it.
    ends = [day for day, size in sizes.items() if 2 * size > max(sizes.values())]
    first = max(*ends, unit.has_signups_until or today, week_of(unit, today) + 2 * WEEK - DAY) + DAY
    return first, first + USUAL_WEEKS * WEEK - DAY


def usual_closing(
    unit: Unit, first: date, now: datetime, turns: timedelta = USUAL_TURN
) -> datetime:
    """Suggest closing in a week, or once all the `turns` are over, but before the first day."""
    day = unit.clock.date_of(now + max(WEEK, turns))
    return min(unit.clock.instant(day, USUAL_CLOSING_TIME), unit.clock.instant(first))


def usual_minimums(unit: Unit, first: date, last: date) -> dict[Minimum, int]:
    """Return the last period's minimums, with the weekly ones scaled to these dates."""
    if not (previous := unit.signups.order_by("pk").last()):
        return {}
    had, has = previous.commitments.days_for, Commitments(first, last).days_for
    return {
        minimum: count
        if minimum == Minimum.HOLIDAY
        else round(count * len(has[minimum]) / max(len(had[minimum]), 1))
        for minimum, count in previous.commitments.minimums.items()
    }


def _require_can_open(change: Change, first: date, last: date) -> None:
    unit = change.unit
    if last < first:
        raise Refusal(Code.BAD_INPUT, "The last day must be on or after the first day.")
    if last - first >= MOST_WEEKS * WEEK:
        days = (last - first).days + 1
        says = f"A period can be at most {MOST_WEEKS} weeks, and that is {days:,} days."
        raise Refusal(Code.LIMIT, says)
    if first <= unit.clock.date_of(change.now):
        raise Refusal(Code.TOO_LATE, "The first day must be after today.")
    require_within_two_years(unit.clock.instant(last), change.now)
    if other := unit.signups.touching(first, last).first():
        raise Refusal(Code.OVERLAP, f"Those dates overlap the sign-up for {other}.")
    if not roles_with_needs(unit):
        says = f"{unit.name} has no staffing needs for a role, so there would be no spots to pick."
        raise Refusal(Code.BAD_INPUT, f"{says} Add them in Settings first.")


def _require_time_to_pick(signup: SignUp, now: datetime) -> None:
    last_turn, clock = signup.turn_starts(signup.groups - 1), signup.unit.clock
    if signup.closes_at <= now:
        raise Refusal(Code.TOO_LATE, "That closing time has passed.")
    if signup.closes_at > signup.hours.starts_at:
        raise Refusal(Code.BAD_INPUT, "Sign-up must close before the period's first day.")
    if signup.closes_at <= last_turn:
        says = f"The last group's turn starts {clock.moment(last_turn)}, so close after that."
        raise Refusal(Code.BAD_INPUT, says)


def _require_minimums_can_be_met(signup: SignUp) -> None:
    """A holiday minimum is kept for later periods, so it may be more than this one has."""
    commitments = signup.commitments
    for minimum, count in commitments.minimums.items():
        if minimum != Minimum.HOLIDAY and count > (days := len(commitments.days_for[minimum])):
            says = f"The {minimum} minimum is {count}, but the period has only {days} such days."
            raise Refusal(Code.BAD_INPUT, says)


def _set_closing(change: Change, signup: SignUp, closes_at: datetime) -> None:
    signup.closes_at = closes_at
    signup.save(update_fields=["closes_at"])
    disarm(signup.topic)
    _record(change, Kind.SIGNUP_CLOSING, signup)


def _note_last_day(unit: Unit) -> None:
    unit.has_signups_until = unit.signups.aggregate(last=Max("last"))["last"]
    unit.save(update_fields=["has_signups_until"])


def _record(change: Change, kind: Kind, signup: SignUp) -> None:
    dates = {"first": str(signup.first), "last": str(signup.last)}
    change.record(kind, facts=dates | {"closes_at": signup.closes_at.isoformat()})
