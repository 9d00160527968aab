"""The one function that moves hours. Every action and the importer call it."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import KW_ONLY, dataclass, field, replace
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from django.db import connection
from django.db.models import Q

from claims.roster.models import Shift
from claims.roster.parts import split_shift, still_ahead
from claims.staff.changes import Change
from claims.staff.events import Kind
from claims.staff.formats.local_time import Span
from claims.staff.models import Event, Person, Role
from claims.staff.refusals import Code, Refusal
from claims.swaps.lifecycle import (
    close_posting,
    close_trades,
    end_pending_claim,
    repost,
    repost_the_rest,
)
from claims.swaps.models import Claim, Posting
from claims.swaps.pieces import follow_the_cut, rejoin
from claims.swaps.texts import News
from claims.swaps.timers.reminders import reminder_for
from notifications.queue.timers import arm

BATCH = 1000
SHIFT_CHANGED = "is off, because the shift changed"
FILLS_A_POSTING = {Kind.ASSIGNED, Kind.TRADE_RECORDED, Kind.FLOATED_IN}
# After these, the shift is not as the printed roster has it, and so gets forgotten.
NEEDS_A_REMINDER = {Kind.CLAIMED, Kind.TRADED, Kind.ASSIGNED, Kind.TRADE_RECORDED, Kind.RETIMED}
# These may change minutes that have gone: an import says what was worked, and a float must arrive
# for the very hours that she left for.
MAY_CHANGE_THE_PAST = {Kind.REPUBLISHED, Kind.FLOATED_IN}

_TIES = """
SELECT ARRAY(
    SELECT claim.id FROM claims_claim claim JOIN claims_posting ON number = posting_id
    WHERE shift_id = ANY(%(shifts)s) AND claim.id <> ALL(%(spared)s)
        AND (claim.status = 'pending' OR undo_until > %(now)s AND NOT moved_on)
    UNION SELECT id FROM claims_claim WHERE in_return_id = ANY(%(shifts)s) AND status = 'pending'
), ARRAY(
    SELECT number FROM claims_posting WHERE shift_id = ANY(%(shifts)s) AND status = 'open'
), ARRAY(
    SELECT id FROM claims_trade
    WHERE status = 'proposed' AND (mine_id = ANY(%(shifts)s) OR theirs_id = ANY(%(shifts)s))
)
"""


@dataclass(frozen=True, eq=False)
class Move:
    """Some hours of a shift, whom they go to, and why."""

    shift: Shift  # read under the unit's lock, or new and unsaved; the move updates it
    to: Person | None  # None is the unit, as a vacancy
    why: Kind | None  # None for a new shift that a posting or a roster accounts for
    _: KW_ONLY
    part: Span | None = None  # all of it, unless given
    new_hours: Span | None = None
    new_role: Role | None = None
    cancels: bool = False
    restores: bool = False  # hours that were cancelled
    in_return: Shift | None = None  # goes the other way, in a trade
    for_claim: Claim | None = None  # the claim that it carries out, which it must not end
    corrects: bool = False  # on purpose, it changes minutes that have gone
    is_official: bool = False  # the hospital's own schedule has it this way too
    private: str = ""
    overtime: timedelta = timedelta()
    facts: Mapping[str, Any] = field(default_factory=dict)  # more for its event to hold


@dataclass
class Moved:
    events: list[Event] = field(default_factory=list)
    rest: list[Shift] = field(default_factory=list)  # what splits left where it was
    unposted: set[int] = field(default_factory=set)  # shifts that it took off offer, by id
    news: list[News] = field(default_factory=list)  # for those whose requests fell through
    now_part_of: dict[int, Shift] = field(default_factory=dict)  # pieces that rejoined, by id

    def now(self, shift: Shift) -> Shift:
        """The shift that has its hours, now that pieces have rejoined."""
        return self.now_part_of.get(shift.pk, shift)

    @property
    def event(self) -> Event:
        [only] = self.events
        return only


@dataclass(frozen=True)
class _Step:
    """A move that has been made in memory, with how things stood before it."""

    move: Move
    giver: Person | None
    hours: Span
    role: Role
    rest: list[Shift]


class _Ties(NamedTuple):
    """The ids of what depends on some shifts staying as they are. Most shifts have none."""

    claims: list[int]  # waiting for approval, or still able to be undone
    postings: list[int]
    trades: list[int]

    @classmethod
    def on(cls, shift_ids: list[int], now: datetime, spared_claims: list[int]) -> "_Ties":
        if not shift_ids:
            return cls([], [], [])
        with connection.cursor() as cursor:
            cursor.execute(_TIES, {"shifts": shift_ids, "now": now, "spared": spared_claims})
            return cls(*cursor.fetchone())


def move_hours(change: Change, *moves: Move) -> Moved:
    """Closes what the moves make untrue, cuts, moves, rejoins, and records one event for each.

    The caller has judged them, and tells those who gain and lose. Afterwards each move's `shift`
    is just the hours that moved.
    """
    moves = tuple(_sparing_the_past(change, move) for move in moves)
    shifts = [one for move in moves for one in (move.shift, move.in_return) if one]
    change.lock_people(*(one.holder_id for one in shifts), *(one.to.pk for one in moves if one.to))
    standing = [shift for shift in shifts if shift.pk]
    going = {shift.pk: Span.of(shift) for shift in standing}
    going |= {move.shift.pk: move.part for move in moves if move.part}
    spared = [move.for_claim.pk for move in moves if move.for_claim]
    moved, ties = Moved(), _Ties.on(list(going), change.now, spared)
    if ties.claims:
        moved.news = _end_claims(change, ties.claims, going)
        ties = _Ties.on(list(going), change.now, spared)  # Ending a request reopens its posting.
    closed = _close_postings(change, ties.postings, going, moves) if ties.postings else []
    if ties.trades:
        close_trades(change, Q(pk__in=ties.trades))

    steps = [_make(change, move) for move in moves]
    moved.rest = [piece for step in steps for piece in step.rest]
    _save(standing, [*(shift for shift in shifts if not shift.pk), *moved.rest])
    if official := [move.shift for move in moves if move.is_official and move.shift.piece_of]:
        Shift.objects.filter(joined_into__in=official).update(official_holder=None)
    for step in steps:
        if step.rest:
            follow_the_cut([step.move.shift, *step.rest])
    moved.unposted = {one.shift_id for one in closed if not _stays_on_offer(change, one, steps)}
    still_on_offer = {piece.pk: _on_offer(piece) for piece in moved.rest}
    moved.now_part_of = rejoin(change, standing)

    moved.events = change.record_all(
        [
            _event(change, why, step, still_on_offer, moved)
            for step in steps
            if (why := step.move.why)
        ]
    )
    to_remind = {moved.now(shift) for step in steps for shift in _to_remind(step, moved)}
    arm(*(timer for shift in to_remind for timer in reminder_for(change, shift)))
    return moved


def _sparing_the_past(change: Change, move: Move) -> Move:
    """Hours that have been worked stay with whoever worked them."""
    shift, hours = move.shift, move.part or Span.of(move.shift)
    if move.corrects or move.why in MAY_CHANGE_THE_PAST or not shift.pk:
        return move
    if change.now >= hours.ends_at:
        raise Refusal(Code.TOO_LATE, "Those hours are over.")
    if move.in_return and change.now >= min(hours.starts_at, move.in_return.starts_at):
        raise Refusal(Code.TOO_LATE, "One of those shifts has begun, so it is too late to trade.")
    if not move.new_hours:
        return replace(move, part=still_ahead(hours, change.now))
    start = move.new_hours.starts_at
    if start != shift.starts_at and change.now > min(start, shift.starts_at):
        raise Refusal(
            Code.TOO_LATE,
            "That changes hours that have gone by. If the record is wrong, tick "
            "“This corrects the record”.",
        )
    return move


def _end_claims(change: Change, ids: list[int], going: dict[int, Span]) -> list[News]:
    """A request for those hours is off, and a fresh claim on them can no longer be undone."""
    news = []
    for claim in Claim.objects.filter(pk__in=ids).select_related("posting").order_by("pk"):
        hours = going.get(claim.posting.shift_id)
        is_touched = claim.in_return_id or (hours and hours.within(claim))
        if not is_touched:
            continue
        if claim.status != Claim.Status.PENDING:
            Claim.objects.filter(pk=claim.pk).update(moved_on=True)
            continue
        to_taker, to_giver = end_pending_claim(change, claim, Claim.Status.CLOSED, SHIFT_CHANGED)
        # The caller has its own news for the holder of hours that move.
        news += [to_taker] if hours and hours.covers(claim) else [to_taker, to_giver]
    return news


def _close_postings(
    change: Change, numbers: list[int], going: dict[int, Span], moves: Sequence[Move]
) -> list[Posting]:
    """Closes the postings of hours that move, and posts their other hours under new numbers."""
    filled = {
        one
        for m in moves
        if m.why in FILLS_A_POSTING
        for one in (m.shift, m.in_return)
        if one and one.pk
    }
    still_open = Posting.with_trades.filter(pk__in=numbers)
    closed = [one for one in still_open if going[one.shift_id].within(one)]
    for posting in closed:
        if posting.shift in filled:
            close_posting(posting, Posting.Status.FILLED, covered_at=change.now)
        else:
            close_posting(posting, Posting.Status.WITHDRAWN)
        if not posting.wants_trade:
            repost_the_rest(change, posting, without=going[posting.shift_id])
    return closed


def _stays_on_offer(change: Change, posting: Posting, steps: Sequence[_Step]) -> bool:
    """A posting follows a correction of its shift's role, or of its times if it offers them all."""
    for step in (step for step in steps if step.move.shift.pk == posting.shift_id):
        shift, why = step.move.shift, step.move.why
        if why == Kind.ROLE_CORRECTED:
            return bool(repost(change, posting, shift, posting))
        if why == Kind.RETIMED and Span.of(posting) == step.hours:
            return bool(repost(change, posting, shift, shift))
    return False


def _on_offer(piece: Shift) -> list[str] | None:
    posting = piece.postings.filter(status=Posting.Status.OPEN).order_by("starts_at").first()
    return Span.of(posting).stored() if posting else None


def _to_remind(step: _Step, moved: Moved) -> list[Shift]:
    move = step.move
    gained = [move.shift, move.in_return] if move.why in NEEDS_A_REMINDER else []
    reshaped = [*step.rest, *filter(None, [moved.now_part_of.get(move.shift.pk)])]
    picked_up = [piece for piece in reshaped if piece.holder_id != piece.listed_for_id]
    return [shift for shift in [*gained, *picked_up] if shift]


def _make(change: Change, move: Move) -> _Step:
    shift = move.shift
    rest = split_shift(shift, move.part) if move.part else []
    step = _Step(move, shift.holder, Span.of(shift), shift.role, rest)
    if move.in_return:
        move.in_return.holder = shift.holder
    shift.holder, shift.role = move.to, move.new_role or shift.role
    if move.new_hours:
        shift.set_hours(*move.new_hours)
    if move.cancels:
        shift.cancelled_at = change.now
    if move.restores:
        shift.cancelled_at = None
    if move.is_official:
        shift.mark_official()
    return step


def _save(changed: Sequence[Shift], new: Sequence[Shift]) -> None:
    """Overlaps are checked after each statement, so a trade's two halves go in one."""
    columns = [one.name for one in Shift._meta.fields if not one.primary_key]
    with checking_overlaps_afterward() if len(changed) > BATCH else nullcontext():
        Shift.objects.bulk_create(
            changed, BATCH, update_conflicts=True, unique_fields=["id"], update_fields=columns
        )
        Shift.objects.bulk_create(new, BATCH)


@contextmanager
def checking_overlaps_afterward() -> Iterator[None]:
    """Shifts may overlap between the statements inside. An error must end the transaction."""
    with connection.cursor() as cursor:
        cursor.execute("SET CONSTRAINTS nobody_in_two_places DEFERRED")
        yield
        cursor.execute("SET CONSTRAINTS nobody_in_two_places IMMEDIATE")


def _event(
    change: Change, why: Kind, step: _Step, on_offer: dict[int, list[str] | None], moved: Moved
) -> Event:
    move = step.move
    facts: dict[str, Any] = {
        "role": step.role.name,
        "new_role": move.new_role and move.new_role.name,
        "new_hours": move.new_hours and move.new_hours.stored(),
        "in_return": move.in_return and Span.of(move.in_return).stored(),
        "cancelled": move.cancels,
        "corrects": move.corrects and change.now > step.hours.starts_at,
        **move.facts,
        "rest": [
            {"hours": Span.of(piece).stored(), "on_offer": on_offer[piece.pk]}
            for piece in step.rest
            if not piece.cancelled_at
        ],
    }
    touched = [one for one in [move.shift, move.in_return, *step.rest] if one]
    wholes = {moved.now(one) for one in touched}
    rejoined = [pk for pk, whole in moved.now_part_of.items() if whole in wholes]
    return change.event(
        why,
        step.hours,
        giver=step.giver,
        taker=None if move.cancels else move.to,
        shift_id=move.shift.pk,
        other_shift_ids=sorted({*(one.pk for one in touched), *rejoined} - {move.shift.pk}),
        private=move.private,
        overtime=move.overtime,
        facts={name: value for name, value in facts.items() if value},
    )
