"""A text that ShiftSwap cannot read may be a call-off in any language, so a person reads it."""

from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Q

from claims.roster.models import Shift
from claims.staff.changes import Actor, changing
from claims.staff.events import Kind
from claims.staff.formats.names import tidy
from claims.staff.models import Access, Person, Unit
from claims.staff.refusals import AlreadyDone, Code, Refusal
from claims.swaps.absences.sick_calls import record_sick_call
from claims.swaps.checks import CHANGED_MEANWHILE
from claims.swaps.models import Posting, UnreadText
from notifications.database import database_now
from notifications.pruning import KEEP_BODIES
from notifications.queue.timers import chore

DUE_WITHIN = timedelta(hours=12)
LONGEST_TEXT = 1600  # as in Twilio


def shift_due(person: Person, now: datetime) -> Shift | None:
    """Return the person's first shift that is under way, near, or being called off."""
    near = Q(starts_at__lte=now + DUE_WITHIN) | Q(pk__in=person.call_offs.shift_ids(now))
    due = person.shifts.standing().filter(near, ends_at__gt=now)
    return due.select_related("unit").order_by("starts_at").first()


def pass_text_on(
    *, by: Person, unit: Unit, body: str, sent_at: datetime, is_call_off: bool
) -> None:
    """Put a text on the unit's board. The same words again add nothing while they are unread."""
    with changing(unit.pk, by=by):
        body = tidy(body[:LONGEST_TEXT])
        if not unit.unread_texts.filter(person=by, body=body, is_read=False).exists():
            unit.unread_texts.create(person=by, body=body, sent_at=sent_at, is_call_off=is_call_off)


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
        return posting


@chore("prune_unread_texts", every=timedelta(hours=1))
def prune_unread_texts() -> None:
    UnreadText.objects.filter(sent_at__lt=database_now() - KEEP_BODIES).delete()


def _mark_read(last: UnreadText) -> int:
    shown = UnreadText.objects.filter(unit=last.unit_id, person=last.person_id, pk__lte=last.pk)
    return shown.filter(is_read=False).update(is_read=True)
