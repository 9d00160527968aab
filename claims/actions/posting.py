"""Putting a shift on offer, and taking it off again."""

from datetime import date, time

from claims import texts
from claims.actions.entering import enter_shift
from claims.models import NOTE_LENGTH, Posting
from claims.timers.expiry import expire_posting, stand_down
from claims.timers.offers import send_offers
from claims.timers.warnings import warnings_for
from notifications.queue.timers import arm
from shiftswap.roster.models import Shift
from shiftswap.roster.reading.shift_list import shift_hours
from shiftswap.staff.changes import Actor, Change, changing
from shiftswap.staff.models import Access, Person, Role, Unit
from shiftswap.staff.names import tidy
from shiftswap.staff.refusals import AlreadyDone, Refusal


def post_shift(*, by: Actor, shift: Shift, note: str = "") -> Posting:
    """By its holder, or by a charge nurse on her behalf."""
    with changing(shift.unit_id, by=by) as change:
        shift = Shift.objects.select_related("holder", "role").get(pk=shift.pk)
        change.require(Access.NURSE if change.is_by(shift.holder_id) else Access.CHARGE)
        return open_posting(change, shift, note)


def post_unlisted_shift(
    *, by: Actor, unit: Unit, holder: Person, day: date, start: time, end: time, note: str = ""
) -> Posting:
    """For a floor whose roster is not loaded, or not up to date."""
    with changing(unit.pk, by=by) as change:
        is_hers = change.is_by(holder.pk)
        change.require(Access.NURSE if is_hers else Access.CHARGE)
        starts_at, ends_at = shift_hours(change.unit.clock, day, start, end)
        listed = unit.shifts.standing().filter(holder=holder, starts_at=starts_at, ends_at=ends_at)
        source = Shift.Source.NURSE if is_hers else Shift.Source.CHARGE
        shift = listed.first() or enter_shift(change, starts_at, ends_at, source, holder=holder)
        return open_posting(change, shift, note)


def post_vacancy(
    *, by: Actor, unit: Unit, role: Role, day: date, start: time, end: time, note: str = ""
) -> Posting:
    with changing(unit.pk, by=by, needs=Access.CHARGE) as change:
        hours = shift_hours(change.unit.clock, day, start, end)
        shift = enter_shift(change, *hours, Shift.Source.CHARGE, role=role)
        return open_posting(change, shift, note)


def withdraw_posting(*, by: Actor, posting: Posting) -> None:
    with changing(posting.unit_id, by=by) as change:
        posting = Posting.objects.with_details().get(pk=posting.pk)
        is_hers = change.is_by(posting.giver_id)
        change.require(Access.NURSE if is_hers else Access.CHARGE)
        match posting.status_at(change.now):
            case Posting.Status.WITHDRAWN:
                raise AlreadyDone("This posting has been withdrawn.")
            case Posting.Status.CLAIMED:
                raise Refusal("Too late to withdraw: someone has taken this shift.")
            case Posting.Status.EXPIRED:
                raise Refusal("This posting has expired, so there is nothing to withdraw.")
        close_postings(posting.shift)
        summary = f"{by.name} withdrew the posting of {texts.describe(change.unit, posting)}."
        event = change.record("withdrawn", summary, person=posting.giver, shift_id=posting.shift_id)
        if not is_hers:
            texts.announce(change, event, texts.withdrawn_for_her(change, posting))


def open_posting(change: Change, shift: Shift, note: str) -> Posting:
    note = tidy(note)
    if len(note) > NOTE_LENGTH:
        raise Refusal(f"The note is longer than {NOTE_LENGTH} characters.")
    if shift.cancelled_at:
        raise Refusal("This shift has been cancelled.")
    # A nurse can no longer give away what she has begun, but a hole is worth filling to its end.
    closes_at = shift.starts_at if shift.holder else shift.ends_at
    if change.now >= shift.ends_at:
        raise Refusal("This shift is over.")
    if change.now >= closes_at:
        raise Refusal("This shift has begun. Talk to the charge nurse.")
    if shift.postings.filter(status=Posting.Status.OPEN).exists():
        raise AlreadyDone("This shift is already posted.")

    posting = Posting.objects.create(
        unit=change.unit,
        shift=shift,
        giver=shift.holder,
        posted_by=change.actor,
        note=note,
        starts_at=shift.starts_at,
        ends_at=shift.ends_at,
        closes_at=closes_at,
        posted_at=change.now,
    )
    arm_timers(change, posting)
    event = change.record(
        "posted", _posted(change, posting), person=shift.holder, shift_id=shift.pk
    )
    if not change.is_by(shift.holder_id):
        texts.announce(change, event, texts.posted_for_her(change, posting))
    return posting


def close_postings(shift: Shift) -> None:
    """Whatever else moves or ends a shift calls this, so that its old number claims nothing."""
    for posting in shift.postings.filter(status=Posting.Status.OPEN):
        Posting.objects.filter(pk=posting.pk).update(status=Posting.Status.WITHDRAWN)
        stand_down(posting)


def arm_timers(change: Change, posting: Posting) -> None:
    number, topic = posting.number, posting.topic
    arm(
        send_offers.timer(change.now, topic, number=number, wave=posting.wave),
        *warnings_for(posting, change),
        expire_posting.timer(posting.closes_at, topic, number=number, opening=posting.opening),
    )


def _posted(change: Change, posting: Posting) -> str:
    what = f"{texts.describe(change.unit, posting)} ({posting.shift.role.name})"
    if posting.giver is None:
        return f"{change.by.name} posted a vacancy: {what}."
    on_behalf = "" if change.is_by(posting.giver_id) else f" for {posting.giver.name}"
    return f"{change.by.name} posted {what}{on_behalf}."
