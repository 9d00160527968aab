"""Every action and the importer move hours through one function, `move_hours`."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import KW_ONLY, dataclass, field, replace
from datetime import date, datetime, timedelta
from typing import Any, NamedTuple

from django.db import connection
from django.db.models import Q

from claims.roster.models import Shift
from claims.roster.parts import remaining_hours, split_shift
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
from claims.swaps.pieces import move_postings_to_pieces, rejoin
from claims.swaps.texts import News
from claims.swaps.timers.reminders import reminder_for
from notifications.queue.timers import arm

BATCH = 1000
SHIFT_CHANGED = "is off, because the shift changed"
FILLS_A_POSTING = {Kind.ASSIGNED, Kind.TRADE_RECORDED, Kind.FLOATED_IN}
# After these events the shift differs from the printed schedule, so it is easy to forget.
NEEDS_A_REMINDER = {Kind.CLAIMED, Kind.TRADED, Kind.ASSIGNED, Kind.TRADE_RECORDED, Kind.RETIMED}
# These events may change past hours. An import says what was worked, and a nurse who floats must
# get exactly the same hours on the new unit as came off the old unit.
MAY_CHANGE_THE_PAST = {Kind.REPUBLISHED, Kind.FLOATED_IN}

_DEPENDENTS = """
SELECT ARRAY(
    SELECT claim.id FROM claims_claim claim JOIN claims_posting ON number = posting_id
    WHERE shift_id = ANY(%(shifts)s) AND claim.id <> ALL(%(spared)s)
        AND (claim.status = 'pending'
            OR claim.status = 'held' AND undo_until > %(now)s AND NOT moved_on)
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
    """A move says which hours of a shift go to whom, and why."""

    shift: Shift  # read under the unit's lock, or new and unsaved; the move updates it
    to: Person | None  # None makes the hours a vacancy
    why: Kind | None  # None for a new shift that a posting or a roster accounts for
    _: KW_ONLY
    part: Span | None = None  # the whole shift by default
    new_hours: Span | None = None
    new_role: Role | None = None
    workday: date | None = None  # for hours that belong to another day than they seem to
    cancels: bool = False
    restores: bool = False  # brings back hours that were canceled
    in_return: Shift | None = None  # goes the other way, in a trade
    for_claim: Claim | None = None  # the claim being carried out, which the move must not end
    corrects: bool = False  # changes past hours on purpose
    is_official: bool = False  # the hospital's own schedule shows the same change
    private: str = ""
    overtime: timedelta = timedelta()
    facts: Mapping[str, Any] = field(default_factory=dict)  # extra facts for the event


@dataclass
class Moved:
    events: list[Event] = field(default_factory=list)
    rest: list[Shift] = field(default_factory=list)  # pieces that were split off and did not move
    unposted: set[int] = field(default_factory=set)  # ids of shifts that are no longer posted
    news: list[News] = field(default_factory=list)  # for people whose requests fell through
    now_part_of: dict[int, Shift] = field(default_factory=dict)  # pieces that rejoined, by id

    def current(self, shift: Shift) -> Shift:
        """Return the shift that has this shift's hours, now that pieces have rejoined."""
        return self.now_part_of.get(shift.pk, shift)

    @property
    def event(self) -> Event:
        [only] = self.events
        return only


@dataclass(frozen=True)
class _Step:
    """A step is a move that has been applied in memory, with the values from before the move."""

    move: Move
    giver: Person | None
    hours: Span
    role: Role
    rest: list[Shift]


class _Dependents(NamedTuple):
    """These are the ids of whatever depends on some shifts not changing. Most shifts have none."""

    claims: list[int]  # those that are pending or can still be undone
    postings: list[int]
    trades: list[int]

    @classmethod
    def on(cls, shift_ids: list[int], now: datetime, spared_claims: list[int]) -> "_Dependents":
        if not shift_ids:
            return cls([], [], [])
        with connection.cursor() as cursor:
            cursor.execute(_DEPENDENTS, {"shifts": shift_ids, "now": now, "spared": spared_claims})
            return cls(*cursor.fetchone())


def move_hours(change: Change, *moves: Move) -> Moved:
    """Carry out the moves, and record an event for each move that has a `why`.

    This closes the claims, postings and trades that the moves invalidate, then splits, moves and
    rejoins the shifts. The caller must already have checked the rules, and must tell the people who
    gain and lose hours. Afterward, each move's `shift` covers only the hours that moved.
    """
    moves = tuple(_exclude_past_hours(change, move) for move in moves)
    shifts = [shift for move in moves for shift in (move.shift, move.in_return) if shift]
    change.lock_people(
        *(shift.holder_id for shift in shifts), *(move.to.pk for move in moves if move.to)
    )
    standing = [shift for shift in shifts if shift.pk]
    moving_hours = {shift.pk: Span.of(shift) for shift in standing}
    moving_hours |= {move.shift.pk: move.part for move in moves if move.part}
    spared_claims = [move.for_claim.pk for move in moves if move.for_claim]
    moved, dependents = Moved(), _Dependents.on(list(moving_hours), change.now, spared_claims)
    if dependents.claims:
        moved.news = _end_claims(change, dependents.claims, moving_hours)
        # Look again, because ending a request reopens its posting.
        dependents = _Dependents.on(list(moving_hours), change.now, spared_claims)
    closed = (
        _close_postings(change, dependents.postings, moving_hours, moves)
        if dependents.postings
        else []
    )
    if dependents.trades:
        close_trades(change, Q(pk__in=dependents.trades))

    steps = [_apply_in_memory(change, move) for move in moves]
    moved.rest = [piece for step in steps for piece in step.rest]
    _save(standing, [*(shift for shift in shifts if not shift.pk), *moved.rest])
    if official := [move.shift for move in moves if move.is_official and move.shift.piece_of]:
        Shift.objects.filter(joined_into__in=official).update(official_holder=None)
    for step in steps:
        if step.rest:
            move_postings_to_pieces([step.move.shift, *step.rest])
    moved.unposted = {
        posting.shift_id for posting in closed if not _repost_if_corrected(change, posting, steps)
    }
    still_on_offer = {piece.pk: _posted_hours(piece) for piece in moved.rest}
    moved.now_part_of = rejoin(change, standing)

    moved.events = change.record_all(
        [
            _build_event(change, why, step, still_on_offer, moved)
            for step in steps
            if (why := step.move.why)
        ]
    )
    to_remind = {
        moved.current(shift) for step in steps for shift in _shifts_needing_reminders(step, moved)
    }
    arm(*(timer for shift in to_remind for timer in reminder_for(change, shift)))
    return moved


def _exclude_past_hours(change: Change, move: Move) -> Move:
    """Trim or refuse a move, so that past hours stay with whoever worked them."""
    shift, hours = move.shift, move.part or Span.of(move.shift)
    if move.corrects or move.why in MAY_CHANGE_THE_PAST or not shift.pk:
        return move
    if change.now >= hours.ends_at:
        raise Refusal(Code.TOO_LATE, "Those hours are over.")
    if move.in_return and change.now >= min(hours.starts_at, move.in_return.starts_at):
        raise Refusal(Code.TOO_LATE, "One of those shifts has begun, so it is too late to trade.")
    if not move.new_hours:
        return replace(move, part=remaining_hours(hours, change.now))
    start = move.new_hours.starts_at
    if start != shift.starts_at and change.now > min(start, shift.starts_at):
        raise Refusal(
            Code.TOO_LATE,
            "That changes hours that have gone by. If the record is wrong, tick "
            "“This corrects the record”.",
        )
    return move


def _end_claims(change: Change, ids: list[int], moving_hours: dict[int, Span]) -> list[News]:
    """Close pending claims on the moving hours, and stop recent claims from being undone."""
    news = []
    for claim in Claim.objects.filter(pk__in=ids).select_related("posting").order_by("pk"):
        hours = moving_hours.get(claim.posting.shift_id)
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
    change: Change, numbers: list[int], moving_hours: dict[int, Span], moves: Sequence[Move]
) -> list[Posting]:
    """Close the postings of the moving hours, and repost their other hours under new numbers."""
    filled = {
        shift
        for move in moves
        if move.why in FILLS_A_POSTING
        for shift in (move.shift, move.in_return)
        if shift and shift.pk
    }
    still_open = Posting.with_trades.filter(pk__in=numbers)
    closed = [posting for posting in still_open if moving_hours[posting.shift_id].within(posting)]
    for posting in closed:
        if posting.shift in filled:
            close_posting(posting, Posting.Status.FILLED, covered_at=change.now)
        else:
            close_posting(posting, Posting.Status.WITHDRAWN)
        if not posting.wants_trade:
            repost_the_rest(change, posting, without=moving_hours[posting.shift_id])
    return closed


def _repost_if_corrected(change: Change, posting: Posting, steps: Sequence[_Step]) -> bool:
    """Repost a closed posting if its shift was only corrected, and return whether it was reposted.

    A posting survives a change of role. It survives a change of times only if it offered the whole
    shift.
    """
    for step in (step for step in steps if step.move.shift.pk == posting.shift_id):
        shift, why = step.move.shift, step.move.why
        if why == Kind.ROLE_CORRECTED:
            return bool(repost(change, posting, shift, posting))
        if why == Kind.RETIMED and Span.of(posting) == step.hours:
            return bool(repost(change, posting, shift, shift))
    return False


def _posted_hours(piece: Shift) -> list[str] | None:
    posting = piece.postings.filter(status=Posting.Status.OPEN).order_by("starts_at").first()
    return Span.of(posting).stored() if posting else None


def _shifts_needing_reminders(step: _Step, moved: Moved) -> list[Shift]:
    move = step.move
    gained = [move.shift, move.in_return] if move.why in NEEDS_A_REMINDER else []
    reshaped = [*step.rest, *filter(None, [moved.now_part_of.get(move.shift.pk)])]
    picked_up = [piece for piece in reshaped if piece.holder_id != piece.listed_for_id]
    return [shift for shift in [*gained, *picked_up] if shift]


def _apply_in_memory(change: Change, move: Move) -> _Step:
    shift = move.shift
    rest = split_shift(shift, move.part) if move.part else []
    step = _Step(move, shift.holder, Span.of(shift), shift.role, rest)
    if move.in_return:
        move.in_return.holder = shift.holder
    shift.holder, shift.role = move.to, move.new_role or shift.role
    if move.new_hours:
        shift.set_hours(*move.new_hours)
    shift.workday = move.workday or shift.workday
    if move.cancels:
        shift.cancelled_at = change.now
    if move.restores:
        shift.cancelled_at = None
    if move.is_official:
        shift.mark_official()
    return step


def _save(changed: Sequence[Shift], new: Sequence[Shift]) -> None:
    """Save the shifts.

    Overlaps are checked after each statement, so both halves of a trade go in the same statement.
    """
    columns = [column.name for column in Shift._meta.fields if not column.primary_key]
    with checking_overlaps_afterward() if len(changed) > BATCH else nullcontext():
        Shift.objects.bulk_create(
            changed, BATCH, update_conflicts=True, unique_fields=["id"], update_fields=columns
        )
        Shift.objects.bulk_create(new, BATCH)


@contextmanager
def checking_overlaps_afterward() -> Iterator[None]:
    """Defer the overlap check to the end of the block. An error must end the transaction."""
    with connection.cursor() as cursor:
        cursor.execute("SET CONSTRAINTS nobody_in_two_places DEFERRED")
        yield
        cursor.execute("SET CONSTRAINTS nobody_in_two_places IMMEDIATE")


def _build_event(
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
    touched = [shift for shift in [move.shift, move.in_return, *step.rest] if shift]
    wholes = {moved.current(shift) for shift in touched}
    rejoined = [pk for pk, whole in moved.now_part_of.items() if whole in wholes]
    return change.event(
        why,
        step.hours,
        giver=step.giver,
        taker=None if move.cancels else move.to,
        shift_id=move.shift.pk,
        other_shift_ids=sorted({*(shift.pk for shift in touched), *rejoined} - {move.shift.pk}),
        private=move.private,
        overtime=move.overtime,
        facts={name: value for name, value in facts.items() if value},
    )
