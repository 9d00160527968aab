"""These actions post, edit and withdraw postings, and let nurses correct their own entries."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date, datetime, time
from decimal import Decimal

from django.db.models import Q

from claims.roster.models import Shift, busy_until, shift_hours
from claims.roster.parts import require_part
from claims.rules.facts import Slot
from claims.rules.kinds import FLOOR
from claims.staff.changes import Actor, Change, changing
from claims.staff.events import Kind
from claims.staff.formats.local_time import Span
from claims.staff.formats.money import show_incentive
from claims.staff.formats.names import tidy
from claims.staff.models import Access, Person, Role, Unit
from claims.staff.refusals import AlreadyDone, Code, Refusal
from claims.swaps.allowance import draw_on_allowance
from claims.swaps.checks import (
    CHANGED_MEANWHILE,
    as_seen,
    require_coverable,
    require_not_over_or_canceled,
    require_unchanged,
)
from claims.swaps.filling.vacancies import read_incentive
from claims.swaps.lifecycle import (
    Terms,
    close_posting,
    close_trades,
    closing_time,
    end_pending_claim,
    open_posting,
    repost_the_rest,
)
from claims.swaps.models import NOTE_LENGTH, Claim, Posting
from claims.swaps.moves import Move, move_hours
from claims.swaps.moves.on_flag import AlreadyScheduled
from claims.swaps.new_shifts import new_shift, require_within_two_years
from claims.swaps.texts import announce, describe, postings

# An event stores this if its shift was added only to be posted, so that an undo removes the shift.
ADDED_TO_POST = {"is_new": True, "is_official": True}
MOST_AT_ONCE = 10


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
    """Post a shift. The holder may do this, and so may a charge nurse on the holder's behalf."""
    with changing(shift.unit_id, by=by, access=Access.NURSE) as change:
        shift = Shift.objects.select_related("holder", "role").get(pk=shift.pk)
        # Check this before access, since the nurse may have had the shift when the page loaded.
        require_unchanged(shift, seen)
        if not (is_holder := change.is_by(shift.holder_id)):
            change.require(Access.CHARGE)
        if wants_trade and (part or not is_holder):
            raise Refusal(
                Code.BAD_INPUT,
                "Only a whole shift can be traded, and only by the person who works it.",
            )
        require_part(shift, shift, part or shift)
        offered_to = [person.pk for person in only_to] or None
        terms = Terms(note=note, offered_to=offered_to, wants_trade=wants_trade)
        return put_on_offer(change, shift, terms, part, before=None if is_holder else {})


def post_unlisted_shift(
    *, by: Actor, unit: Unit, holder: Person, day: date, start: time, end: time, note: str = ""
) -> Posting:
    """Post a shift, first adding it to the schedule if it is missing."""
    with changing(unit.pk, by=by) as change:
        is_holder = change.is_by(holder.pk)
        change.require(Access.NURSE if is_holder else Access.CHARGE)
        hours = shift_hours(change.unit.clock, day, start, end)
        listed = unit.shifts.standing().filter(
            holder=holder, starts_at=hours.starts_at, ends_at=hours.ends_at
        )
        source = Shift.Source.NURSE if is_holder else Shift.Source.CHARGE
        before = {}
        if not (shift := listed.first()):
            shift, before = new_shift(change, hours, source, holder=holder), ADDED_TO_POST
            _require_not_given_away(change, holder, hours)
            move = Move(shift, holder, why=None, is_official=True)
            move_hours(change, move, on_flag=AlreadyScheduled())
        return put_on_offer(change, shift, Terms(note=note), before=None if is_holder else before)


def _require_not_given_away(change: Change, person: Person, hours: Span) -> None:
    """Refuse hours that the person had here and no longer has, which would then be listed twice."""
    slot = Slot(*hours, busy_until(change.unit, *hours))
    had = Q(listed_for=person) | Q(postings__giver=person)
    others = change.unit.shifts.during(*hours).filter(had).exclude(holder=person)
    for shift in others.select_related("holder").order_by("starts_at"):
        if shift.slot.clashes_with(slot):
            whose = "your" if change.is_by(person.pk) else f"{person.name}'s"
            now = f"{shift.holder.name} works it" if shift.holder else "It is an open shift"
            raise Refusal(
                Code.IN_USE,
                f"{describe(change.unit, shift)} was {whose} shift, and is already on the "
                f"schedule. {now} now.",
            )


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
    count: int = 1,
    label: str = "",
    amount: Decimal | None = None,
) -> Posting:
    """Add `count` open shifts in one change, each with the incentive, and return the first."""
    with changing(unit.pk, by=by, access=Access.CHARGE) as change:
        if not 1 <= count <= MOST_AT_ONCE:
            raise Refusal(Code.BAD_INPUT, f"Post from 1 to {MOST_AT_ONCE} open shifts at a time.")
        hours, terms = shift_hours(change.unit.clock, day, start, end), Terms(note=note)
        if label or amount is not None:
            incentive = read_incentive(change, hours, label, amount or Decimal())
            terms = replace(terms, portions=[incentive])
        posted = []
        for _ in range(count):
            shift = new_shift(change, hours, Shift.Source.CHARGE, role=role, requires=requires)
            move_hours(change, Move(shift, None, why=None, is_official=True))
            posted.append(put_on_offer(change, shift, terms, before=ADDED_TO_POST))
        return posted[0]


def edit_note(*, by: Actor, posting: Posting, note: str) -> None:
    """Change or clear a posting's note, under all of its numbers. Nobody is texted."""
    with changing(posting.unit_id, by=by) as change:
        posting = posting.reloaded()
        change.require(Access.NURSE if change.is_by(posting.giver_id) else Access.CHARGE)
        family, note = posting.family(), _read_note(note)
        live = list(family.live().filter(closes_at__gt=change.now).order_by("starts_at"))
        if not live:
            raise Refusal(
                Code.CHANGED, "This shift is no longer posted, so the note was not changed."
            )
        if note == posting.note:
            raise AlreadyDone("The note has not changed.")
        family.update(note=note)
        for part in live:
            facts = {"is_removed": not note}
            change.record(Kind.NOTE_EDITED, part, shift_id=part.shift_id, facts=facts)


def withdraw_posting(*, by: Actor, posting: Posting, part: Span | None = None) -> None:
    """Withdraw all or part of a posting's hours, under whichever numbers they are now offered."""
    with changing(posting.unit_id, by=by) as change:
        posting = posting.reloaded()
        is_giver, hours = change.is_by(posting.giver_id), part or Span.of(posting)
        change.require(Access.NURSE if is_giver else Access.CHARGE)
        _require_withdrawable(change, posting, hours)
        take_off_offer(change, posting, hours)


def take_off_offer(change: Change, posting: Posting, hours: Span) -> None:
    family, is_giver, offered = posting.family(), change.is_by(posting.giver_id), []
    why = "was canceled because the post was withdrawn"
    news = [
        item
        for claim in Claim.objects.pending().filter(posting__in=family).overlapping(hours)
        for item in end_pending_claim(change, claim, Claim.Status.CLOSED, why)
    ]
    for open_part in family.filter(status=Posting.Status.OPEN).overlapping(hours):
        # A number that still names some hours on offer must keep leading to them.
        is_gone = hours.covers(open_part)
        close_posting(open_part, Posting.Status.WITHDRAWN if is_gone else Posting.Status.JOINED)
        close_trades(change, Q(posting=open_part))
        repost_the_rest(change, open_part, without=hours)
        offered.append([open_part.number, *(hours.within(open_part) or hours).stored()])
    if not is_giver:
        news.append(postings.withdrawn_on_behalf(change, posting, hours))
    facts = {} if is_giver else {"before": {"offered": offered}}
    event = change.record(
        Kind.WITHDRAWN, hours, giver=posting.giver, shift_id=posting.shift_id, facts=facts
    )
    announce(change, event, *news)


def _require_withdrawable(change: Change, posting: Posting, hours: Span) -> None:
    family = posting.family()
    still_open = list(family.claimable(change.now).overlapping(hours))
    claims = Claim.objects.filter(posting__in=family).overlapping(hours)
    if (
        posting.status == Posting.Status.FILLED
        or claims.filter(status=Claim.Status.COMPLETED).exists()
    ):
        left = "".join(f" {describe(change.unit, part)} is still posted." for part in still_open)
        what = "part of this shift" if still_open else "this shift"
        raise Refusal(Code.TAKEN, f"Too late to withdraw: someone has taken {what}.{left}")
    if posting.status == Posting.Status.WITHDRAWN and still_open:
        raise Refusal(Code.CHANGED, CHANGED_MEANWHILE)
    if still_open or claims.pending().filter(lapses_at__gt=change.now).exists():
        return
    if posting.status_at(change.now) == Posting.Status.EXPIRED:
        raise Refusal(Code.TOO_LATE, "This post has expired, so there is nothing to withdraw.")
    raise AlreadyDone("This post has already been withdrawn.")


def correct_own_entry(
    *, by: Person, shift: Shift, day: date, start: time, end: time, seen: str = ""
) -> bool:
    """Correct the shift's date or times. Return whether that left no room for its posting."""
    with changing(shift.unit_id, by=by, access=Access.NURSE) as change:
        shift = _require_own_entry(change, shift, by, seen)
        hours = shift_hours(change.unit.clock, day, start, end)
        if hours == Span.of(shift):
            raise AlreadyDone("The shift already has those times.")
        if change.now >= hours.starts_at:
            raise Refusal(Code.TOO_LATE, "That time has passed. Talk to the charge nurse.")
        require_within_two_years(hours.starts_at, change.now)
        _require_not_given_away(change, by, hours)
        move = Move(shift, by, Kind.RETIMED, new_hours=hours, is_official=True)
        moved = move_hours(change, move, on_flag=AlreadyScheduled())
        announce(change, moved.event, *moved.news)
        return bool(moved.unposted)


def remove_own_entry(*, by: Person, shift: Shift, seen: str = "") -> None:
    with changing(shift.unit_id, by=by, access=Access.NURSE) as change:
        shift = _require_own_entry(change, shift, by, seen)
        moved = move_hours(change, Move(shift, by, Kind.REMOVED, cancels=True, is_official=True))
        announce(change, moved.event, *moved.news)


def _require_own_entry(change: Change, shift: Shift, person: Person, seen: str) -> Shift:
    shift = as_seen(change, shift, seen)
    if not is_own_entry(shift, person, change.now):
        raise Refusal(Code.NOT_YOURS, "Only a charge nurse can change or remove this shift.")
    return shift


def is_own_entry(shift: Shift, person: Person, now: datetime) -> bool:
    """Return whether the person entered this future shift and still has all of it.

    A shift that a published schedule lists does not count.
    """
    return (
        (shift.source, shift.listing_id, shift.cancelled_at) == (Shift.Source.NURSE, None, None)
        and shift.holder_id == shift.listed_for_id == shift.official_holder_id == person.pk
        and Span.of(shift) == (shift.official_starts_at, shift.official_ends_at)
        and now < shift.starts_at
        and shift.kind == FLOOR
    )


def put_on_offer(
    change: Change,
    shift: Shift,
    terms: Terms,
    part: Span | None = None,
    *,
    before: Mapping[str, object] | None = None,
) -> Posting:
    """Post some hours. `before` is given if posting them is a manager's change, with an undo."""
    hours, note = part or Span.of(shift), _read_note(terms.note)
    require_not_over_or_canceled(change, shift)
    require_coverable(shift)
    if change.now >= closing_time(shift, hours):
        raise Refusal(Code.TOO_LATE, "This shift has started. Talk to the charge nurse.")
    _require_not_posted(change, shift, hours)
    if Claim.objects.pending().filter(in_return=shift).exists():
        raise Refusal(Code.TIED_UP, "This shift is part of a trade that is waiting for approval.")

    if shift.holder and change.is_by(shift.holder_id):
        draw_on_allowance(change, shift.holder)

    terms = replace(terms, note=note, posted_by_id=change.actor.pk if change.actor else None)
    posting = open_posting(change, shift, hours, terms)
    on_behalf = not change.is_by(shift.holder_id)
    facts = {"role": shift.job, "for_trade": posting.wants_trade, "on_behalf": on_behalf}
    if before is not None:
        facts["before"] = {**before, "number": posting.number}
    event = change.record(Kind.POSTED, posting, giver=shift.holder, shift_id=shift.pk, facts=facts)
    if says := show_incentive(
        posting.incentive_label, posting.incentive_amount, change.unit.phone_region
    ):
        change.record(Kind.INCENTIVE, posting, shift_id=shift.pk, facts={"incentive": says})
    if on_behalf:
        announce(change, event, postings.posted_on_behalf(change, posting))
    return posting


def _read_note(typed: str) -> str:
    if len(note := tidy(typed)) > NOTE_LENGTH:
        raise Refusal(Code.BAD_INPUT, f"The note is longer than {NOTE_LENGTH} characters.")
    return note


def _require_not_posted(change: Change, shift: Shift, hours: Span) -> None:
    still_open = Posting.with_trades.filter(shift=shift, status=Posting.Status.OPEN)
    open_postings = list(still_open.overlapping(hours))
    asked_for = Claim.objects.pending().filter(posting__shift=shift).overlapping(hours)
    if any(posting.only_carries_trades for posting in open_postings):
        raise Refusal(
            Code.TIED_UP, "You have offered this shift for a trade. Withdraw that offer first."
        )
    if any(posting.closes_at <= change.now for posting in open_postings):
        raise Refusal(
            Code.TIED_UP, "The last post for this shift is still closing. Try again in a moment."
        )
    unposted = hours.without(*open_postings, *asked_for)
    if not unposted:
        raise AlreadyDone("This shift is already posted.")
    if unposted != [hours]:
        raise Refusal(
            Code.TIED_UP, "Some of those hours are already posted. Withdraw that post first."
        )
