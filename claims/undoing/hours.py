"""These steps move hours back, put them back on offer, and tell the people who work them."""

from collections import defaultdict
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal

from claims.floating import texts as floating_texts
from claims.roster.models import Shift
from claims.rules.kinds import FLOOR, note_on_kind
from claims.staff.changes import Change
from claims.staff.events import Kind
from claims.staff.formats.local_time import Span
from claims.staff.models import Event, Person, Role, Unit
from claims.swaps.filling.incentives import portions_to_offer_again, shares_on
from claims.swaps.filling.record import What, note
from claims.swaps.filling.vacancies import add_portion
from claims.swaps.lifecycle import Terms, close_posting, put_back_on_offer
from claims.swaps.models import Claim, Portion, Posting, total
from claims.swaps.moves import Move, Moved, move_hours
from claims.swaps.moves.on_flag import OnFlag
from claims.swaps.moves.pieces import unjoin
from claims.swaps.postings import put_on_offer
from claims.swaps.texts import News, announce, assignments, describe, rosters, state_incentive
from claims.undoing.reversals import Reversal

# When a nurse gets back more shifts than this, a single text covers them all.
MOST_SEPARATE_TEXTS = 2
UNDONE_AS = {Kind.FLOATED_IN: Kind.FLOAT_OFF, Kind.FLOATED_OUT: Kind.FLOATED_BACK}


def goes_back_to(reversal: Reversal) -> Person | None:
    """Return who gets the hours back. If that person has left, they become an open shift."""
    person = reversal.was_for
    if person and (person != reversal.went_to or reversal.facts.get("cancelled")):
        member = reversal.event.unit.memberships.filter(person=person).first()
        return person if member and not member.has_left else None
    return person


def has_effect(reversal: Reversal) -> bool:
    """Return whether any hours would move. Without its holder, a shift may stay open or gone."""
    facts = reversal.facts
    is_gone = facts.get("cancelled") and facts.get("kind", FLOOR) != FLOOR
    needs_holder = reversal.event.kind == Kind.VACATED or (is_gone and reversal.was_for)
    return bool(reversal.hours) and not (needs_holder and not goes_back_to(reversal))


def describe_reversal(reversal: Reversal, *, naming: Unit | None) -> list[str]:
    """Say what undoing would do. `naming` is the unit, if the change was on more than one."""
    unit, where = reversal.event.unit, f" on {naming.name}" if naming else ""
    loser = None if reversal.facts.get("cancelled") else reversal.went_to
    gainer, says = goes_back_to(reversal), []
    was = reversal.facts.get("kind", FLOOR)
    kind_then, kind_now = map(note_on_kind, [was, reversal.facts.get("new_kind", was)])
    for hours in reversal.hours:
        now, back = describe(unit, hours) + kind_now + where, reversal.hours_before(hours)
        comes_off = f"{loser} comes off {now}. " if loser and (loser != gainer or not back) else ""
        if back is None:
            says.append(comes_off.strip() or f"The open shift {now} is removed.")
        elif reversal.event.kind == Kind.ROLE_CORRECTED:
            says.append(f"{now} goes back to the {reversal.facts['role']} role.")
        else:
            then = describe(unit, back) + kind_then + where
            says.append(comes_off + _who_has(then, gainer, reversal.was_for))
    return says


def _who_has(hours: str, gainer: Person | None, was_for: Person | None) -> str:
    if gainer:
        return f"{gainer} works {hours} again."
    if was_for:
        return f"{hours} becomes an open shift, because {was_for} has left."
    return f"{hours} is open again."


@dataclass
class Notices:
    """Everyone hears first what they no longer work, so that their last text is what they do."""

    losses: list[tuple[Change, Event, Person, Shift, Sequence[Shift]]] = field(default_factory=list)
    gains: list[tuple[Change, Event, News]] = field(default_factory=list)

    def send(self) -> None:
        floated_back = [news for *_, news in self.gains if news.kind == floating_texts.FLOAT_OFF]
        for change, event, person, shift, kept in self.losses:
            # The text that ends a float already says where the nurse works those hours.
            told = [news.hours or news.shift for news in floated_back if news.to == person]
            for hours in Span.of(shift).without(*told):
                lost = copy(shift)
                lost.starts_at, lost.ends_at = hours
                announce(change, event, assignments.taken_off(change, lost, person, list(kept)))
        gains = defaultdict(list)
        for change, event, news in self.gains:
            gains[change.unit, news.to].append((change, event, news))
        for (_, reader), own in gains.items():
            if reader and len(own) > MOST_SEPARATE_TEXTS:
                change, event, _ = own[-1]
                rosters.announce_gains(change, event, reader, [news.shift for *_, news in own])
            else:
                for change, event, news in own:
                    announce(change, event, news)


def move_back(change: Change, sides: Sequence[Reversal], on_flag: OnFlag, notices: Notices) -> None:
    """Undo one event's move. The two halves of a trade must cross in the same statement."""
    for side in sides:
        for piece, hours in side.pieces(side.became):
            unjoin(piece, side.event.at, hours)
    if len(sides) > 1:
        shares = [(side, *side.pieces(side.became)[0]) for side in sides]
        _move_shares(change, shares, on_flag, notices)
        return
    [side] = sides
    for hours in side.hours:
        for _, span in side.pieces(hours):
            # Read the piece again, since moving an earlier share may have cut it.
            _move_shares(change, [(side, *side.pieces(span)[0])], on_flag, notices)


def _move_shares(
    change: Change, shares: list[tuple[Reversal, Shift, Span]], on_flag: OnFlag, notices: Notices
) -> None:
    moves = [_move_for(change, *share) for share in shares]
    reopening = (move for move in moves if not (move.to or move.cancels))
    dues = {move: portions_to_offer_again(change, move.shift, move.hours) for move in reopening}
    moved = move_hours(change, *moves, on_flag=on_flag)
    announce(change, moved.events[0], *moved.news)
    for (side, _, hours), move, event in zip(shares, moves, moved.events, strict=True):
        is_posted = _put_back_on_offer(change, side, move, moved, dues.get(move, []))
        _add_notices(change, side, move, hours, event, moved, notices, is_posted=is_posted)


def _move_for(change: Change, side: Reversal, piece: Shift, hours: Span) -> Move:
    before, back = side.before, side.hours_before(hours)
    is_whole = hours.covers(side.became)
    role_id = before.get("role_id")
    facts = {
        "unit": side.facts.get("unit"),
        "uncanceled": bool(piece.cancelled_at),
        "corrects": side.has_run and hours.starts_at < change.now.replace(second=0, microsecond=0),
    }
    return Move(
        piece,
        goes_back_to(side) if back else piece.holder,
        UNDONE_AS.get(Kind(side.event.kind), Kind.RESTORED),
        part=hours,
        new_hours=back if back != hours else None,
        new_role=Role.objects.get(pk=role_id) if role_id not in {None, piece.role_id} else None,
        new_kind=before.get("kind"),
        workday=date.fromisoformat(before["workday"]) if "workday" in before else None,
        cancels=not back,
        restores=bool(piece.cancelled_at),
        corrects=True,
        is_official=before.get("is_official", False),
        excused=before.get("flags", ()),
        wins=before.get("wins", ()),
        overtime=-side.event.overtime * (is_whole and side.was_for == side.event.giver),
        facts=facts,
    )


def _put_back_on_offer(
    change: Change, side: Reversal, move: Move, moved: Moved, due: list[Portion]
) -> bool:
    """Reopen the postings that the change ended, and return whether the hours are on offer.

    `due` is the incentive that came with the hours just before the undo.
    """
    if move.cancels:
        return False
    shift, reopened = moved.current(move.shift), []
    for number, *stored in side.before.get("offered", ()):
        posting, offered = Posting.with_trades.with_details().get(pk=number), Span.read(stored)
        if posting.shift.whole_id != side.whole_id or not offered.within(move.shift):
            continue
        posting.claims.filter(status=Claim.Status.COMPLETED).update(status=Claim.Status.UNDONE)
        if side.went_to and posting.answers().get(side.went_to.pk) == What.ACCEPTED:
            note(change, posting, What.UNDONE, side.went_to.pk)
        # A posting of an open shift also had the hours that were over by then.
        start = offered.starts_at if move.shift.starts_at <= change.now else move.shift.starts_at
        hours = Span(max(start, shift.starts_at), move.shift.ends_at).within(offered)
        again = None
        if hours and (hours == offered or not posting.wants_trade):
            again = put_back_on_offer(change, posting, shift, hours)
        if again:
            reopened.append(again)
        elif posting.status in {Posting.Status.CLAIMED, Posting.Status.FILLED}:
            is_over = posting.closes_at <= change.now
            close_posting(posting, Posting.Status.EXPIRED if is_over else Posting.Status.WITHDRAWN)
    if side.was_for and not move.to and change.now < move.shift.ends_at and shift.is_coverable:
        put_on_offer(change, shift, Terms(portions=due), Span.of(move.shift))
    _keep_incentive(change, reopened, total(due, move.shift))
    return bool(reopened)


def _keep_incentive(change: Change, reopened: list[Posting], due: Portion) -> None:
    """Make up any shortfall in the old terms, as after a raise since, so that none is dropped."""
    offered = Decimal()
    for posting in set(reopened):
        if hours := Span.of(posting).within(due):
            offered += posting.incentive_for(hours, change.now).amount
    if reopened and (hours := Span.of(reopened[-1]).within(due)) and offered < due.amount:
        add_portion(reopened[-1].family(), Portion(*hours, due.label, due.amount - offered))


def _add_notices(
    change: Change,
    side: Reversal,
    move: Move,
    hours: Span,
    event: Event,
    moved: Moved,
    notices: Notices,
    *,
    is_posted: bool,
) -> None:
    shift = move.shift
    loser = None if move.restores else side.went_to
    gainer = None if move.cancels else move.to
    shares = shares_on(moved.current(shift)) if gainer else []
    won = total((share.given_up_with(Span.of(shift)) for share in shares), shift)
    incentive = state_incentive(change.unit, won)
    if loser == gainer:
        if gainer and (move.new_hours or move.new_kind):
            posting_closed = bool(moved.unposted) and not is_posted
            news = assignments.retimed(
                change, shift, hours, posting_closed=posting_closed, incentive=incentive
            )
            notices.gains.append((change, event, news))
        return
    if loser:
        lost = copy(shift)
        lost.starts_at, lost.ends_at = hours
        kept = [
            piece
            for piece in moved.rest
            if piece.holder == loser and piece.whole_id == side.whole_id
        ]
        notices.losses.append((change, event, loser, lost, kept))
    if gainer and event.kind == Kind.FLOATED_BACK:
        news = floating_texts.float_ended(
            change, side.facts["unit"], moved.current(shift), Span.of(shift)
        )
        notices.gains.append((change, event, news))
    elif gainer:
        news = assignments.put_back_on(change, shift, gainer, incentive=incentive)
        notices.gains.append((change, event, news))
