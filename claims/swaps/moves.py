"""The one function that moves hours. Every action and the importer call it."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from datetime import timedelta
from typing import Any

from django.db import connection
from django.db.models import Q

from claims.roster.models import Shift
from claims.roster.parts import split_shift
from claims.staff.changes import Change
from claims.staff.clockface import Span
from claims.staff.events import Kind
from claims.staff.models import Event, Person, Role
from claims.swaps.lifecycle import Terms, close_trades, end_pending_claim, repost
from claims.swaps.models import Claim, Posting
from claims.swaps.texts import News
from claims.swaps.timers.reminders import reminder_for
from notifications.outbox import drop_routine_texts
from notifications.queue.timers import arm, disarm

BATCH = 1000
SHIFT_CHANGED = "is off, because the shift changed"
FILLS_A_POSTING = {Kind.ASSIGNED, Kind.TRADE_RECORDED}
# After these, the shift is not as the printed roster has it, and so gets forgotten.
NEEDS_A_REMINDER = {Kind.CLAIMED, Kind.TRADED, Kind.ASSIGNED, Kind.TRADE_RECORDED, Kind.RETIMED}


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
    in_return: Shift | None = None  # goes the other way, in a trade
    won: Posting | None = None  # what it does not take of this stays on offer
    is_official: bool = False  # the hospital's own schedule has it this way too
    private: str = ""
    overtime: timedelta = timedelta()

    @property
    def keeps_its_start(self) -> bool:
        starts_at = (self.new_hours or self.shift).starts_at
        is_hers = self.shift.holder_id == (self.to and self.to.pk)
        return is_hers and not self.cancels and starts_at == self.shift.starts_at


@dataclass
class Moved:
    events: list[Event] = field(default_factory=list)
    rest: list[Shift] = field(default_factory=list)  # what splits left where it was
    unposted: set[int] = field(default_factory=set)  # shifts that it took off offer, by id
    news: list[News] = field(default_factory=list)  # for those whose requests fell through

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


def move_hours(change: Change, *moves: Move) -> Moved:
    """Closes what the moves make untrue, cuts, moves, and records one event for each.

    The caller has judged them, and tells those who gain and lose.
    """
    shifts = [one for move in moves for one in (move.shift, move.in_return) if one]
    change.lock_people(*(one.holder_id for one in shifts), *(one.to.pk for one in moves if one.to))
    standing = [shift for shift in shifts if shift.pk]
    moved = Moved(news=_end_claims_on(change, standing))
    closed = _close_postings_of(change, standing, moves)
    moved.unposted = set(closed)

    steps = [_make(change, move) for move in moves]
    moved.rest = [piece for step in steps for piece in step.rest]
    _save(standing, [*(shift for shift in shifts if not shift.pk), *moved.rest])

    events = []
    for step in steps:
        move = step.move
        reposted = _keep_on_offer(change, step, move.won or closed.get(move.shift.pk))
        moved.unposted -= reposted.keys()
        if move.why:
            events.append(_event(change, move.why, step, reposted))
    moved.events = change.record_all(events)
    arm(
        *(
            timer
            for step in steps
            for one in _to_remind(step)
            for timer in reminder_for(change, one)
        )
    )
    return moved


def _end_claims_on(change: Change, shifts: Sequence[Shift]) -> list[News]:
    """A request on the old terms is off, and a fresh claim can no longer be undone."""
    news, ids = [], {shift.pk for shift in shifts}
    requests = Q(status=Claim.Status.PENDING) & (Q(posting__shift__in=ids) | Q(in_return__in=ids))
    undoable = Q(posting__shift__in=ids, undo_until__gt=change.now, moved_on=False)
    for claim in Claim.objects.filter(requests | undoable).order_by("pk") if ids else ():
        if claim.status != Claim.Status.PENDING:
            Claim.objects.filter(pk=claim.pk).update(moved_on=True)
            continue
        to_taker, to_giver = end_pending_claim(change, claim, Claim.Status.CLOSED, SHIFT_CHANGED)
        # The caller has its own news for the holder of a shift that moves.
        news += [to_taker] if claim.posting.shift_id in ids else [to_taker, to_giver]
    return news


def _close_postings_of(
    change: Change, shifts: Sequence[Shift], moves: Sequence[Move]
) -> dict[int, Posting]:
    """So that an old number claims nothing. Returns them by shift id."""
    if not shifts:
        return {}
    filled = {one for m in moves if m.why in FILLS_A_POSTING for one in (m.shift, m.in_return)}
    postings = list(Posting.objects.live().filter(shift__in=shifts))
    for posting in postings:
        if posting.shift in filled:
            posting.status, posting.covered_at = Posting.Status.FILLED, change.now
        else:
            posting.status = Posting.Status.WITHDRAWN
        posting.save(update_fields=["status", "covered_at"])
    close_trades(change, Q(mine__in=shifts) | Q(theirs__in=shifts))
    # A roster that leaves her start alone leaves her reminder alone.
    quiet = {move.shift for move in moves if move.why == Kind.REPUBLISHED and move.keeps_its_start}
    topics = [one.topic for one in set(shifts) - (quiet - {one.shift for one in postings})]
    disarm(*topics)
    drop_routine_texts(*topics)
    return {posting.shift_id: posting for posting in postings}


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
    if move.is_official:
        shift.mark_official()
    return step


def _save(changed: Sequence[Shift], new: Sequence[Shift]) -> None:
    """Overlaps are checked after each statement, so a trade's two halves go in one."""
    columns = [one.name for one in Shift._meta.fields if not one.primary_key]
    takes_several = len(changed) > BATCH
    if takes_several:
        _check_overlaps("DEFERRED")
    Shift.objects.bulk_create(
        changed, BATCH, update_conflicts=True, unique_fields=["id"], update_fields=columns
    )
    Shift.objects.bulk_create(new, BATCH)
    if takes_several:
        _check_overlaps("IMMEDIATE")


def _check_overlaps(when: str) -> None:
    with connection.cursor() as cursor:
        cursor.execute(f"SET CONSTRAINTS nobody_in_two_places {when}")


def _keep_on_offer(change: Change, step: _Step, posting: Posting | None) -> dict[int, Posting]:
    """What was on offer and has not changed hands is posted anew. Returns that by shift id."""
    if posting is None or posting.only_carries_trades:
        return {}
    shift, terms, reposted = step.move.shift, Terms.of(posting), []
    if step.move.why == Kind.RETIMED and Span.of(posting) == step.hours:
        reposted.append(repost(change, shift, shift, terms))
    for piece in step.rest:
        if offered := Span.of(piece).within(posting):
            reposted.append(repost(change, piece, offered, replace(terms, rest_of_id=posting.pk)))
    return {one.shift_id: one for one in reposted if one}


def _to_remind(step: _Step) -> list[Shift]:
    move = step.move
    gained = [move.shift, move.in_return] if move.why in NEEDS_A_REMINDER else []
    picked_up = [piece for piece in step.rest if piece.holder_id != piece.listed_for_id]
    return [shift for shift in [*gained, *picked_up] if shift]


def _event(change: Change, why: Kind, step: _Step, reposted: dict[int, Posting]) -> Event:
    move = step.move
    facts: dict[str, Any] = {
        "role": step.role.name,
        "new_role": move.new_role and move.new_role.name,
        "new_hours": move.new_hours and move.new_hours.stored(),
        "in_return": move.in_return and Span.of(move.in_return).stored(),
        "cancelled": move.cancels,
        "rest": [
            {
                "hours": Span.of(piece).stored(),
                "on_offer": (posting := reposted.get(piece.pk)) and Span.of(posting).stored(),
            }
            for piece in step.rest
        ],
    }
    return change.event(
        why,
        step.hours,
        giver=step.giver,
        taker=None if move.cancels else move.to,
        shift_id=move.shift.pk,
        other_shift_ids=[one.pk for one in [move.in_return, *step.rest] if one],
        private=move.private,
        overtime=move.overtime,
        facts={name: value for name, value in facts.items() if value},
    )
