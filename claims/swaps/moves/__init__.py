"""Every action and the importer move hours through one function, `move_hours`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

from django.db import connection

from claims.roster.models import Pick, Shift
from claims.roster.parts import remaining_hours, shortest_part, split_shift
from claims.roster.picks import release
from claims.rules.kinds import COVERABLE, FLOOR
from claims.staff.changes import Change
from claims.staff.events import Kind
from claims.staff.formats.local_time import Span
from claims.staff.models import Event, Person, Role
from claims.staff.refusals import Code, Refusal
from claims.swaps.models import Posting
from claims.swaps.moves.dependents import end_dependents, repost_after_correction
from claims.swaps.moves.move import Move, Moved
from claims.swaps.moves.on_flag import OnFlag
from claims.swaps.moves.pieces import move_postings_to_pieces, rejoin
from claims.swaps.moves.wins import restore_wins
from claims.swaps.timers.reminders import reminder_for
from notifications.queue.timers import arm

__all__ = ["Move", "Moved", "checking_overlaps_afterward", "move_hours"]

BATCH = 1000
REFUSE = OnFlag()
# After these events the shift differs from the printed schedule, so it is easy to forget.
NEEDS_A_REMINDER = {Kind.CLAIMED, Kind.TRADED, Kind.ASSIGNED, Kind.TRADE_RECORDED, Kind.RETIMED}
# These events may change past hours. An import says what was worked, and a nurse who floats must
# get exactly the same hours on the new unit as came off the old unit. The same goes for work
# that replaces on-call hours. An orientee's shift is orientation from its start.
MAY_CHANGE_THE_PAST = {Kind.REPUBLISHED, Kind.FLOATED_IN, Kind.ON_CALL_REPLACED, Kind.KIND_CHANGED}
CORRECTIONS = {Kind.RETIMED, Kind.ROLE_CORRECTED}  # a posting survives these


@dataclass(frozen=True)
class _Step:
    """A step is a move that has been applied in memory, with the values from before the move."""

    move: Move
    giver: Person | None
    hours: Span
    role: Role
    kind: str
    workday: date
    is_new: bool
    rest: list[Shift]


def move_hours(change: Change, *moves: Move, on_flag: OnFlag = REFUSE) -> Moved:
    """Judge the moves, carry them out, and record an event for each move that has a `why`.

    Nothing is written until `on_flag` has accepted the verdict. Then this ends the picks and
    on-call hours that the moves replace, closes the claims, postings and trades that they
    invalidate, and splits, moves and rejoins the shifts. The caller must tell the people who gain
    and lose hours.
    Afterward, each move's `shift` covers only the hours that moved.
    """
    moves = tuple(_exclude_past_hours(change, _canceled_if_not_coverable(move)) for move in moves)
    shifts = [shift for move in moves for shift in (move.shift, move.in_return) if shift]
    change.lock_people(
        *(shift.holder_id for shift in shifts), *(move.to.pk for move in moves if move.to)
    )
    judgment = on_flag.judge(change, moves)
    note = on_flag.settle(change, judgment)
    change.given_up.extend(judgment.losses)
    if judgment.lost_pick_ids:
        release(Pick.objects.filter(pk__in=judgment.lost_pick_ids))

    moved, standing = Moved(judgment.verdict), [shift for shift in shifts if shift.pk]
    for shift_id, work in judgment.on_call_replaced:
        moved.news += _replace_on_call(change, shift_id, work).news
    closed, news, wins = end_dependents(change, moves)
    moved.news += news
    restore_wins(moves)
    steps = [_apply_in_memory(move) for move in moves]
    offered = [_postings_ended_by(step, closed, change) for step in steps]
    _save_steps(change, steps, standing)
    moved.rest = [piece for step in steps for piece in step.rest]
    moved.unposted = {
        posting.shift_id for posting in closed if not _repost_if_corrected(change, posting, steps)
    }
    still_on_offer = {piece.pk: _posted_hours(piece) for piece in moved.rest}
    moved.now_part_of = rejoin(change, standing)

    for step, postings in zip(steps, offered, strict=True):
        if why := step.move.why:
            facts = _facts(change, step, still_on_offer)
            if not change.is_undo and why != Kind.KIND_CHANGED:
                flags, won = judgment.flags_before.get(step.move), wins.get(step.move)
                facts |= {"before": _how_it_stood(step, offered=postings, flags=flags, wins=won)}
            moved.events.append(_build_event(change, why, step, facts, note, moved))
    change.record_all(moved.events)
    to_remind = {
        moved.current(shift) for step in steps for shift in _shifts_needing_reminders(step, moved)
    }
    arm(*(timer for shift in to_remind for timer in reminder_for(change, shift)))
    return moved


def _canceled_if_not_coverable(move: Move) -> Move:
    """Nobody can fill in for a class or an orientation, so one that loses its holder is gone."""
    if move.to or (move.new_kind or move.shift.kind) in COVERABLE:
        return move
    return replace(move, to=move.shift.holder, cancels=True, new_kind=None)


def _replace_on_call(change: Change, shift_id: int, work: Span) -> Moved:
    """Take these hours out of an on-call shift, with any scrap of it that would be left after."""
    shift = Shift.objects.select_related("holder", "role").get(pk=shift_id)
    end = work.ends_at if shift.ends_at - work.ends_at >= shortest_part(shift) else shift.ends_at
    part = Span(max(work.starts_at, shift.starts_at), end)
    return move_hours(
        change, Move(shift, shift.holder, Kind.ON_CALL_REPLACED, part=part, cancels=True)
    )


def _exclude_past_hours(change: Change, move: Move) -> Move:
    """Trim or refuse a move, so that past hours stay with whoever worked them."""
    shift, hours = move.shift, move.hours
    if move.corrects or move.why in MAY_CHANGE_THE_PAST or not shift.pk:
        return move
    if change.now >= hours.ends_at:
        raise Refusal(Code.TOO_LATE, "Those hours are over.")
    if move.in_return and change.now >= min(hours.starts_at, move.in_return.starts_at):
        raise Refusal(Code.TOO_LATE, "One of those shifts has started, so it is too late to trade.")
    if not move.new_hours:
        return replace(move, part=remaining_hours(hours, change.now))
    start = move.new_hours.starts_at
    if start != shift.starts_at and change.now > min(start, shift.starts_at):
        raise Refusal(
            Code.TOO_LATE,
            "That changes hours in the past. If the record is wrong, check “This corrects the "
            "record”.",
        )
    return move


def _repost_if_corrected(change: Change, posting: Posting, steps: Sequence[_Step]) -> bool:
    return any(
        repost_after_correction(change, posting, step.move.shift, step.hours)
        for step in steps
        if step.move.shift.pk == posting.shift_id and step.move.why in CORRECTIONS
    )


def _posted_hours(piece: Shift) -> list[str] | None:
    posting = piece.postings.filter(status=Posting.Status.OPEN).order_by("starts_at").first()
    return Span.of(posting).stored() if posting else None


def _shifts_needing_reminders(step: _Step, moved: Moved) -> list[Shift]:
    move = step.move
    gained = [move.shift, move.in_return] if move.why in NEEDS_A_REMINDER else []
    reshaped = [*step.rest, *filter(None, [moved.now_part_of.get(move.shift.pk)])]
    picked_up = [piece for piece in reshaped if piece.holder_id != piece.listed_for_id]
    return [shift for shift in [*gained, *picked_up] if shift]


def _apply_in_memory(move: Move) -> _Step:
    shift = move.shift
    rest = split_shift(shift, move.part) if move.part else []
    before = shift.holder, Span.of(shift), shift.role, shift.kind, shift.workday
    step = _Step(move, *before, is_new=not shift.pk, rest=rest)
    if move.in_return:
        move.in_return.holder = shift.holder
    shift.holder, shift.role = move.to, move.new_role or shift.role
    shift.kind = move.new_kind or shift.kind
    if move.new_hours:
        shift.set_hours(*move.new_hours)
    shift.workday = move.workday or shift.workday
    return step


def _save_steps(change: Change, steps: Sequence[_Step], standing: list[Shift]) -> None:
    for move in (step.move for step in steps):
        if move.cancels or move.restores:
            move.shift.cancelled_at = change.now if move.cancels else None
        if move.is_official:
            move.shift.mark_official()
    new = [step.move.shift for step in steps if step.is_new]
    _save(standing, [*new, *(piece for step in steps for piece in step.rest)])
    official = [step.move.shift for step in steps if step.move.is_official]
    if official := [shift for shift in official if shift.piece_of]:
        Shift.objects.filter(joined_into__in=official).update(official_holder=None)
    for step in steps:
        if step.rest:
            move_postings_to_pieces([step.move.shift, *step.rest], step.move.for_claim)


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


def _postings_ended_by(step: _Step, closed: Sequence[Posting], change: Change) -> list[list[Any]]:
    """Return the number of each posting that a step ended, with the hours that it took from it."""
    move, found = step.move, []
    hours = {move.shift.pk: step.hours}
    if move.in_return:
        hours[move.in_return.pk] = Span.of(move.in_return)
    for posting in [*closed, *([move.for_claim.posting] if move.for_claim else [])]:
        if posting.shift_id in hours and (taken := hours[posting.shift_id].within(posting)):
            if posting.wants_trade:
                taken = Span.of(posting)
            elif taken.starts_at <= change.now:
                taken = Span(posting.starts_at, taken.ends_at)  # Its past hours ended with it.
            found.append([posting.number, *taken.stored()])
    return found


def _how_it_stood(step: _Step, **ended: object) -> dict[str, Any]:
    """Return what an undo needs, beyond the holder and the hours that every event has."""
    move = step.move
    before = {
        "is_new": step.is_new,
        "was_canceled": move.restores,
        "role_id": move.new_role and step.role.pk,
        "kind": step.kind != move.shift.kind and step.kind,
        "workday": not step.is_new and step.workday != move.shift.workday and str(step.workday),
        "in_return_id": move.in_return and move.in_return.pk,
        # A published schedule stays the official one, even if a change in it is undone.
        "is_official": move.is_official and move.why != Kind.REPUBLISHED,
        **ended,
    }
    return {name: value for name, value in before.items() if value} | dict(move.before)


def _facts(change: Change, step: _Step, on_offer: dict[int, list[str] | None]) -> dict[str, Any]:
    move = step.move
    facts: dict[str, Any] = {
        "role": step.role.name,
        "new_role": move.new_role and move.new_role.name,
        "kind": step.kind != FLOOR and step.kind,
        "new_kind": step.kind != move.shift.kind and move.shift.kind,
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
    return {name: value for name, value in facts.items() if value}


def _build_event(
    change: Change, why: Kind, step: _Step, facts: dict[str, Any], note: str, moved: Moved
) -> Event:
    move = step.move
    touched = [shift for shift in [move.shift, move.in_return, *step.rest] if shift]
    wholes = {moved.current(shift) for shift in touched}
    rejoined = [pk for pk, whole in moved.now_part_of.items() if whole in wholes]
    # A schedule is not undone as a whole, but each shift that it changed can be.
    return (change.on_its_own() if why == Kind.REPUBLISHED else change).event(
        why,
        step.hours,
        giver=step.giver,
        taker=None if move.cancels else move.to,
        shift_id=move.shift.pk,
        other_shift_ids=sorted({*(shift.pk for shift in touched), *rejoined} - {move.shift.pk}),
        private=move.private or note,
        overtime=moved.verdict.added_overtime if move.overtime is None else move.overtime,
        facts=facts,
    )
