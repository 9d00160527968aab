"""This module texts a daily summary to a unit's desk phone, which belongs to no account."""

from dataclasses import replace
from datetime import date, timedelta

from claims.roster.models import Shift
from claims.staff.changes import TIMER, Actor, Change, changing
from claims.staff.models import Access, Unit
from claims.staff.refusals import Code, Refusal
from claims.staff.texting import compose, short
from claims.swaps.texts import when
from notifications.database import database_now
from notifications.outbox import queue_texts
from notifications.questions import used_keys
from notifications.queue.timers import Timer, arm, chore, job
from notifications.terms import Importance

MOST_LISTED = 3


def send_summary(*, by: Actor, unit: Unit) -> bool:
    """Send today's summary. Return False if a person or a timer has already sent it."""
    with changing(unit.pk, by=by, access=Access.CHARGE) as change:
        unit = change.unit
        if not unit.desk_phone:
            raise Refusal(Code.UNREACHABLE, f"{unit.name} has no desk phone. Add one in Settings.")
        today = unit.clock.date_of(change.now)
        text = compose(
            unit=unit,
            phone=unit.desk_phone,
            occasion="",
            kind="summary",
            says=_summary(change),
            importance=Importance.ROUTINE,
            expires_at=unit.clock.instant(today + timedelta(days=1)),
        )
        # The key omits the phone number, so that changing it does not cause a second summary.
        texts = [replace(text, key=_key(unit, today))]
        return bool(queue_texts(texts, cause=f"The summary for {today}.", now=change.now))


@job("summary_due")
def summary_due(*, unit_id: int, day: str, at: str) -> None:
    unit = Unit.objects.get(pk=unit_id)
    today = unit.clock.date_of(database_now())
    if unit.desk_phone and (day, at) == (str(today), str(unit.summary_time)):
        send_summary(by=TIMER, unit=unit)


@chore("arm_summaries", every=timedelta(seconds=30))
def arm_summaries() -> None:
    """Keep each unit's next summary armed, even after a change of settings or an outage."""
    now = database_now()
    days = {unit: unit.clock.date_of(now) for unit in Unit.objects.exclude(desk_phone="")}
    sent = used_keys([_key(*pair) for pair in days.items()])
    arm(
        *(
            _timer(unit, today + timedelta(days=1) if _key(unit, today) in sent else today)
            for unit, today in days.items()
        )
    )


def _timer(unit: Unit, day: date) -> Timer:
    at = unit.clock.instant(day, unit.summary_time)
    return summary_due.timer(
        at, f"summary:{unit.timezone}", unit_id=unit.pk, day=str(day), at=str(unit.summary_time)
    )


def _key(unit: Unit, day: date) -> str:
    return f"{unit.scope}/summary/{day}"


def _summary(change: Change) -> str:
    unit, now = change.unit, change.now
    coming = unit.shifts.during(now, now + timedelta(hours=24))
    shifts = list(coming.on_the_floor().select_related("role"))
    untaken = unit.postings.filter(shift__in=shifts, giver__isnull=False).claimable(now).count()
    vacant = sorted(
        (shift for shift in shifts if not shift.holder_id), key=lambda shift: shift.starts_at
    )
    # A shift counts once, however it is cut, and is staffed if none of its pieces is vacant.
    total, unstaffed = (len({shift.whole_id for shift in pieces}) for pieces in (shifts, vacant))
    says = f"Next 24 h: {total - unstaffed} of {total} shifts staffed."
    if untaken:
        says += f" {untaken} posted and not yet taken."
    if vacant:
        listed = [_describe_vacant(unit, shift) for shift in vacant[:MOST_LISTED]]
        more = len(vacant) - len(listed)
        says += f" Open: {'; '.join(listed)}{f' and {more} more' if more else ''}."
    return says


def _describe_vacant(unit: Unit, shift: Shift) -> str:
    says, whole = f"{short(shift.role.name)[:10]} {when(unit, shift)}", unit.clock.part_of(shift)
    return f"{says} ({whole})" if whole else says
