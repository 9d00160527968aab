"""These texts say what a charge nurse did to someone's shift. None gives a reason."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from claims.roster.models import Shift
from claims.rules.kinds import ON_CALL, ORIENTATION
from claims.staff.changes import Change
from claims.staff.formats.local_time import Hours, Span, day_name
from claims.staff.models import Person, Unit
from claims.staff.texting import short
from claims.swaps.texts import (
    News,
    hours_worked,
    still_works,
    still_works_on,
    when,
    when_and_job,
    you_work,
)


def put_on(change: Change, shift: Shift, person: Person, *, incentive: str = "") -> News:
    what = when_and_job(change.unit, shift, shift)
    says = f"put you on {what}. It is now your shift."
    if shift.kind == ON_CALL:
        says = f"changed your schedule. {you_work(change.unit, shift)}."
    return News(person, shift, "assigned", f"{short(change.by.name)} {says}{incentive}")


def put_back_on(change: Change, shift: Shift, person: Person, *, incentive: str) -> News:
    what = you_work(change.unit, shift)
    says = f"{short(change.by.name)} undid a change. {what} after all.{incentive}"
    return News(person, shift, "assigned", says)


def taken_off(
    change: Change,
    shift: Shift,
    person: Person | None,
    kept: list[Shift],
    *,
    was_asked: bool = False,
) -> News:
    did = "accepted your call-off and took you off" if was_asked else "took you off"
    says = (
        f"{short(change.by.name)} {did} {when(change.unit, shift)}. You are not working that shift."
    )
    says += still_works(change.unit, [piece for piece in kept if piece.ends_at > change.now])
    return News(person, shift, "taken off", says, also=kept)


def with_separate_shifts(unit: Unit, news: News, separate: Sequence[Shift]) -> News:
    """Add the reader's other shifts that day, since they may think that they have the day off."""
    says = news.says + "".join(still_works_on(unit, shift) for shift in separate)
    return replace(news, says=says, also=[*news.also, *separate])


def retimed(
    change: Change, shift: Shift, was: Hours, *, posting_closed: bool, incentive: str = ""
) -> News:
    old, new = when(change.unit, was), hours_worked(change.unit, [shift], "now ")
    says = f"{short(change.by.name)} moved your {old} shift.{new}{incentive}"
    if posting_closed:
        says += " It is no longer posted."
    elif shift.postings.claimable(change.now).exists():
        says += " It is still posted."
    until = max(was.ends_at, shift.ends_at)
    return News(shift.holder, shift, "retimed", says, useful_until=until, hours=was, also=[shift])


def became_orientation(change: Change, shift: Shift) -> News:
    says = f"Your post was withdrawn, because you now work {when(change.unit, shift)}."
    return News(shift.holder, shift, "withdrawn", says)


def orientation_changed(change: Change, shifts: list[Shift], until: date | None) -> News:
    """Return the news of a changed orientation. `shifts` are those that changed, in order."""
    first, last = shifts[0], shifts[-1]
    if first.kind == ORIENTATION and until:
        says = f"Your shifts are orientation through {day_name(until)}."
    else:
        says = f"Your shifts from {day_name(first.workday)} are floor shifts, not orientation."
    says = f"{short(change.by.name)} changed your orientation. {says} The hours are the same."
    return News(first.holder, first, "orientation", says, useful_until=last.ends_at)


def cancelled(change: Change, shift: Shift) -> News:
    if shift.kind == ON_CALL:
        hours = when(change.unit, Span.of(shift))
        says = f"{short(change.by.name)} ended your on-call for {hours}. You are not working then."
        return News(shift.holder, shift, "cancelled", says)
    instruction = (
        "You are not working that shift." if change.now >= shift.starts_at else "Do not come in."
    )
    says = f"{short(change.by.name)} canceled your {when(change.unit, shift)} shift. {instruction}"
    return News(shift.holder, shift, "cancelled", says)
