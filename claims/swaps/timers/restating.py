"""A text that was lost cannot follow newer ones, so its reader is told how things now stand."""

from dataclasses import replace
from datetime import timedelta
from typing import TYPE_CHECKING

from claims.staff.changes import TIMER, Change, changing
from claims.staff.clockface import Span, joined
from claims.staff.models import Person, Unit
from claims.staff.texting import compose
from claims.swaps.texts import range_over, when
from notifications import follow_up
from notifications.clock import database_now
from notifications.questions import left_behind
from notifications.queue.timers import chore
from notifications.terms import Importance

if TYPE_CHECKING:
    from notifications.models import Message

# More than this would not read as one plain text, so it stays on the board to be phoned through.
LONGEST, MOST_SPANS = timedelta(hours=24), 5


@chore("restate_lost_texts", every=timedelta(seconds=10))
def restate_lost_texts() -> None:
    for message in left_behind(database_now(), longest=LONGEST):
        with changing(Unit.id_of_scope(message.scope), by=TIMER) as change:
            lost = follow_up.lock_text(message.pk, scope=message.scope)
            if lost.is_flagged:
                _restate(change, lost)


def _restate(change: Change, lost: "Message") -> None:
    unit, hours = change.unit, Span(lost.hours.lower, lost.hours.upper)
    on_the_unit = {"memberships__unit": unit, "memberships__left_at": None}
    if not (person := Person.objects.filter(phone=lost.recipient, **on_the_unit).first()):
        return
    works = joined(unit.shifts.during(*hours).filter(holder=person))
    is_off = hours.without(*works)
    if len(works) + len(is_off) > MOST_SPANS:
        return
    says = "a text to you may have been lost. This is how things stand."
    if works:
        says += f" You work {' and '.join(when(unit, one) for one in works)}."
    if is_off:
        says += f" You are not working {' or '.join(when(unit, one) for one in is_off)}."
    text = compose(
        unit=unit,
        phone=lost.recipient,
        occasion=f"lost:{lost.pk}",
        kind="restatement",
        says=says,
        importance=Importance.ESSENTIAL,
        expires_at=lost.expires_at,
        topic=f"lost:{lost.pk}",
        wide=True,
    )
    cause = f"A text to {person.name} was lost, and newer ones have got through."
    follow_up.stand_in(
        replace(text, hours=range_over([hours, *works])), cause=cause, now=change.now
    )
