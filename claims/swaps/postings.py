"""Putting a shift on offer, and taking it off again."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime, time

from django.db.models import Q

from claims.roster.models import Shift, shift_hours
from claims.roster.parts import require_part
from claims.staff.changes import Actor, Change, changing
from claims.staff.clockface import Span
from claims.staff.events import Kind
from claims.staff.models import Access, Event, Person, Role, Unit
from claims.staff.names import tidy
from claims.staff.refusals import AlreadyDone, Code, Refusal
from claims.swaps.allowance import draw_on_allowance
from claims.swaps.checks import as_seen, require_ahead, require_unchanged
from claims.swaps.lifecycle import (
    Terms,
    close_posting,
    close_trades,
    closing_time,
    end_pending_claim,
    open_posting,
)
from claims.swaps.models import NOTE_LENGTH, Claim, Posting
from claims.swaps.moves import Move, move_hours
from claims.swaps.new_shifts import new_shift
from claims.swaps.texts import announce, postings

# All that can have happened to a shift that she may remove.
HERS_ALONE = [Kind.POSTED, Kind.WITHDRAWN]


def post_shift(
    *,
    by: Actor,
    shift: Shift,
    note: str = "",
    part: Span | None = None,
    only_to: Sequence[Person] = (),
    wants_trade: bool = False,
    seen: str = "",
) -> Posting:
    """By its holder, or by a charge nurse on her behalf."""
    with changing(shift.unit_id, by=by) as change:
        shift = Shift.objects.select_related("holder", "role").get(pk=shift.pk)
        is_hers = change.is_by(shift.holder_id)
        change.require(Access.NURSE if is_hers else Access.CHARGE)
        require_unchanged(shift, seen)
        if wants_trade and (part or not is_hers):
            raise Refusal(
                Code.BAD_INPUT, "Only a whole shift can be traded, and only by its holder."
            )
        offered_to = [person.pk for person in only_to] or None
        terms = Terms(note=note, offered_to=offered_to, wants_trade=wants_trade)
        return put_on_offer(change, shift, terms, part)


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
        if not (shift := listed.first()):
            shift = new_shift(change, Span(starts_at, ends_at), source, holder=holder)
            move_hours(change, Move(shift, holder, why=None, is_official=True))
        return put_on_offer(change, shift, Terms(note=note))


def post_vacancy(
    *,
    by: Actor,
    unit: Unit,
    role: Role,
    day: date,
    start: time,
    end: time,
    note: str = "",
    requires: Sequence[str] = (),
) -> Posting:
    with changing(unit.pk, by=by, access=Access.CHARGE) as change:
        hours = shift_hours(change.unit.clock, day, start, end)
        shift = new_shift(change, Span(*hours), Shift.Source.CHARGE, role=role, requires=requires)
        move_hours(change, Move(shift, None, why=None, is_official=True))
        return put_on_offer(change, shift, Terms(note=note))


def withdraw_posting(*, by: Actor, posting: Posting) -> None:
    with changing(posting.unit_id, by=by) as change:
        posting = Posting.objects.with_details().get(pk=posting.pk)
        is_hers = change.is_by(posting.giver_id)
        change.require(Access.NURSE if is_hers else Access.CHARGE)
        match posting.status_at(change.now):
            case Posting.Status.WITHDRAWN:
                raise AlreadyDone("This posting has been withdrawn.")
            case Posting.Status.CLAIMED | Posting.Status.FILLED:
                raise Refusal(Code.TAKEN, "Too late to withdraw: someone has taken this shift.")
            case Posting.Status.EXPIRED:
                raise Refusal(
                    Code.TOO_LATE, "This posting has expired, so there is nothing to withdraw."
                )
        why = "is off, because the posting was withdrawn"
        news = [
            item
            for claim in posting.claims.pending()
            for item in end_pending_claim(change, claim, Claim.Status.CLOSED, why)
        ]
        close_posting(posting, Posting.Status.WITHDRAWN)
        close_trades(change, Q(posting=posting))
        if not is_hers:
            news.append(postings.withdrawn_for_her(change, posting))
        event = change.record(
            Kind.WITHDRAWN, posting, giver=posting.giver, shift_id=posting.shift_id
        )
        announce(change, event, *news)


def remove_own_entry(*, by: Person, shift: Shift) -> None:
    """A shift that she typed in wrongly. No roster has it, and nobody else ever has had."""
    with changing(shift.unit_id, by=by, access=Access.NURSE) as change:
        shift = as_seen(change, shift, "")
        if not is_own_entry(shift, by, change.now):
            raise Refusal(Code.NOT_YOURS, "Only a charge nurse can take this shift off the roster.")
        move_hours(change, Move(shift, by, Kind.REMOVED, cancels=True, is_official=True))


def is_own_entry(shift: Shift, person: Person, now: datetime) -> bool:
    return (
        (shift.source, shift.listing_id, shift.cancelled_at) == (Shift.Source.NURSE, None, None)
        and shift.holder_id == shift.listed_for_id == shift.official_holder_id == person.pk
        and now < shift.starts_at
        and not Event.objects.about_shifts([shift.pk]).exclude(kind__in=HERS_ALONE).exists()
        and not Claim.objects.filter(in_return=shift).exists()
    )


def put_on_offer(change: Change, shift: Shift, terms: Terms, part: Span | None = None) -> Posting:
    hours, note = part or Span.of(shift), tidy(terms.note)
    if len(note) > NOTE_LENGTH:
        raise Refusal(Code.BAD_INPUT, f"The note is longer than {NOTE_LENGTH} characters.")
    require_ahead(change, shift)
    require_part(shift, shift, hours)
    if change.now >= closing_time(shift, hours):
        raise Refusal(Code.TOO_LATE, "This shift has begun. Talk to the charge nurse.")
    if posted := shift.postings.live().exclude(closes_at__lte=change.now).first():
        if posted.only_carries_trades:
            raise Refusal(
                Code.TIED_UP, "This shift is offered to colleagues for trade. Withdraw that first."
            )
        raise AlreadyDone("This shift is already posted.")
    if shift.postings.live().exists():
        raise Refusal(Code.TIED_UP, "Its last posting is just closing. Try again in a moment.")
    if Claim.objects.pending().filter(in_return=shift).exists():
        raise Refusal(Code.TIED_UP, "This shift is part of a trade that is waiting for approval.")

    if shift.holder and change.is_by(shift.holder_id):
        draw_on_allowance(change, shift.holder)

    terms = replace(terms, note=note, posted_by_id=change.actor.pk if change.actor else None)
    posting = open_posting(change, shift, hours, terms)
    on_behalf = not change.is_by(shift.holder_id)
    facts = {"role": shift.role.name, "for_trade": posting.wants_trade, "on_behalf": on_behalf}
    event = change.record(Kind.POSTED, posting, giver=shift.holder, shift_id=shift.pk, facts=facts)
    if on_behalf:
        announce(change, event, postings.posted_for_her(change, posting))
    return posting
