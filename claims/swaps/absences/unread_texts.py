"""A text that ShiftSwap cannot read may be a call-off in any language, so a person reads it."""

from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import QuerySet

from claims.roster.models import Shift
from claims.staff.changes import Actor, changing, changing_units
from claims.staff.events import Kind
from claims.staff.formats.names import tidy
from claims.staff.models import Access, Person, Unit
from claims.staff.refusals import AlreadyDone, Code, Refusal
from claims.swaps.absences.sick_calls import record_sick_call
from claims.swaps.checks import CHANGED_MEANWHILE
from claims.swaps.models import CallOff, Posting, UnreadText
from notifications.database import database_now
from notifications.pruning import KEEP_BODIES
from notifications.queue.timers import chore

DUE_WITHIN = timedelta(hours=12)
LONGEST_TEXT = 1600  # as in Twilio


def units_expecting(person: Person, now: datetime) -> list[Unit]:
    """Return the unit where the person is due next, and any that they have called off from."""
    due = person.shifts.during(now, now + DUE_WITHIN + timedelta.resolution).order_by("starts_at")
    units = [shift.unit for shift in due[:1]]
    for request in person.call_offs.recent(now).order_by("starts_at"):
        if request.status == CallOff.Status.WAITING:
            units += [piece.unit for piece in request.pieces(now)]
        elif request.status == CallOff.Status.ACCEPTED and now < request.ends_at:
            units.append(request.unit)
    return list(dict.fromkeys(units))


def pass_text_on(
    *, by: Person, units: list[Unit], body: str, sent_at: datetime, is_call_off: bool
) -> None:
    """Put a text on each unit's board. Repeating unread words only updates their time."""
    with changing_units([unit.pk for unit in units], by=by):
        body = tidy(body[:LONGEST_TEXT])
        for unit in units:
            same = unit.unread_texts.filter(person=by, body=body, is_read=False)
            if not same.update(sent_at=sent_at):
                unit.unread_texts.create(
                    person=by, body=body, sent_at=sent_at, is_call_off=is_call_off
                )


def require_none_unseen(unseen: QuerySet[UnreadText]) -> None:
    """Refuse to take a nurse off if they may have just said that they are coming."""
    if text := unseen.first():
        says = f"Nothing changed, because {text.person.name} has sent another text."
        raise Refusal(Code.CHANGED, f"{says} Read it on the board, and decide there.")


def mark_texts_read(*, by: Actor, last: UnreadText) -> None:
    """Take a person's texts off the board, up to the last one that the page showed."""
    with changing(last.unit_id, by=by, access=Access.CHARGE) as change:
        if not _mark_read(last):
            raise AlreadyDone("Someone has already read that text.")
        change.record(Kind.TEXT_READ, person=last.person)


def record_sick_call_from_text(
    *, by: Actor, last: UnreadText, shift: Shift, seen: str, never_came: bool
) -> Posting | None:
    with transaction.atomic():
        if shift.holder_id not in {last.person_id, None}:
            raise Refusal(Code.CHANGED, CHANGED_MEANWHILE)
        posting = record_sick_call(by=by, shift=shift, seen=seen, never_came=never_came)
        _mark_read(last)
        require_none_unseen(_unread_with(last))  # The unit is locked by now.
        return posting


@chore("prune_unread_texts", every=timedelta(hours=1))
def prune_unread_texts() -> None:
    UnreadText.objects.filter(sent_at__lt=database_now() - KEEP_BODIES).delete()


def _mark_read(last: UnreadText) -> int:
    return _unread_with(last).filter(pk__lte=last.pk).update(is_read=True)


def _unread_with(text: UnreadText) -> QuerySet[UnreadText]:
    return UnreadText.objects.filter(unit=text.unit_id, person=text.person_id, is_read=False)
