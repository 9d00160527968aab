"""A charge nurse can move a nurse to another unit for some of a shift, and bring them back."""

from copy import copy
from dataclasses import replace
from datetime import date

from psycopg.types.range import Range

from claims.floating import texts
from claims.floating.away import (
    bring_back,
    qualifications_lost_without,
    reload_current_away,
    require_still_here,
)
from claims.roster.models import Shift, ShiftQuerySet
from claims.roster.parts import remaining_hours, require_long_enough_pieces
from claims.rules.policy import Finding, Level
from claims.rules.verdict import Verdict
from claims.staff.changes import Actor, Change, changing_units
from claims.staff.events import Kind
from claims.staff.formats.local_time import Span
from claims.staff.formats.names import role_key
from claims.staff.models import Access, Membership, Person, Role, Unit
from claims.staff.refusals import Code, Refusal
from claims.swaps.checks import as_seen, override_note
from claims.swaps.guests import member_or_guest, save_guest_membership
from claims.swaps.judging import Judge
from claims.swaps.lifecycle import Terms
from claims.swaps.models import Away, Posting
from claims.swaps.moves import Move, move_hours
from claims.swaps.postings import put_on_offer
from claims.swaps.texts import announce


def float_nurse(
    *,
    by: Actor,
    shift: Shift,
    to: Unit,
    role: Role | None = None,
    part: Span | None = None,
    seen: str = "",
    reason: str = "",
) -> Away:
    """Float a shift's holder to another unit.

    The nurse fills a vacancy there if any fits, and leaves no vacancy on their own unit.
    """
    if to.pk == shift.unit_id:
        raise Refusal(Code.BAD_INPUT, f"That shift is on {to.name} already.")
    with changing_units([shift.unit_id, to.pk], by=by, access=Access.CHARGE) as changes:
        home, receiving = changes[shift.unit_id], changes[to.pk]
        require_still_here(home, shift, part or Span.of(shift))
        shift = as_seen(home, shift, seen)
        if not (person := shift.holder):
            raise Refusal(Code.BAD_INPUT, "Nobody works that shift, so there is nobody to float.")
        hours = _hours_to_float(home, shift, part)
        home.lock_people(person.pk)
        role = role or _matching_role(receiving.unit, shift.role)
        vacancy = _vacancy_for(receiving.unit, role, hours)
        target = vacancy or Shift(unit=receiving.unit, role=role, source=Shift.Source.CHARGE)
        member = member_or_guest(receiving.unit, person.pk)
        verdict = _judge(member, shift, target, hours).plus(_shortage_findings(home, shift, hours))
        note = override_note(home, verdict, reason, [person.pk])
        filled = hours.within(vacancy) if vacancy else None

        facts = {"unit": receiving.unit.name}
        out = Move(shift, person, Kind.FLOATED_OUT, part=hours, cancels=True, facts=facts)
        left = move_hours(home, out)
        save_guest_membership(receiving, person, role)
        to_shift = _add_to_receiving_unit(
            receiving,
            person,
            target,
            hours,
            filled=filled,
            home=home.unit,
            workday=shift.workday,
            note=note,
        )
        news = texts.floated(home, shift, receiving.unit, role, kept=left.rest)
        announce(home, left.event, *left.news, news)
        return home.unit.away.create(
            person=person,
            shift=shift,
            starts_at=hours.starts_at,
            ends_at=hours.ends_at,
            to_unit=receiving.unit,
            to_shift=to_shift,
            filled=Range(*filled) if filled else None,
        )


def end_float(*, by: Actor, away: Away) -> None:
    """Send a floated nurse back as of now. Any vacancy that they had filled is offered again."""
    if not (away.to_unit_id and away.to_shift):
        raise Refusal(Code.NOT_FOUND, "That is not a float.")
    with changing_units([away.unit_id, away.to_unit_id], by=by, access=Access.CHARGE) as changes:
        home, receiving = changes[away.unit_id], changes[away.to_unit_id]
        away = reload_current_away(home, away)
        home.lock_people(away.person_id)
        hours = remaining_hours(away, home.now)
        pieces = Shift.objects.pieces_of(Shift.objects.get(pk=away.to_shift_id or 0))
        _require_free_to_return(receiving, away, pieces, hours)
        was_vacant = [Span(away.filled.lower, away.filled.upper)] if away.filled else []
        for span in hours.without(*was_vacant):
            _remove_from_receiving_unit(receiving, away, pieces, span, vacates=False)
        for span in filter(None, map(hours.within, was_vacant)):
            _remove_from_receiving_unit(receiving, away, pieces, span, vacates=True)
        moved = bring_back(home, away, Kind.FLOATED_BACK, unit=receiving.unit.name)
        announce(home, moved.event, texts.float_ended(home, away, moved.current(away.shift), hours))


def _matching_role(unit: Unit, role: Role) -> Role:
    for candidate in unit.roles.all():
        if role_key(candidate.name) == role_key(role.name):
            return candidate
    raise Refusal(Code.BAD_INPUT, f"{unit.name} has no {role.name} role.")


def _hours_to_float(change: Change, shift: Shift, part: Span | None) -> Span:
    if part and not Span.of(shift).covers(part):
        raise Refusal(Code.BAD_INPUT, "She can be floated only for hours of her own shift.")
    if change.now >= (part or shift).ends_at:
        raise Refusal(Code.TOO_LATE, "Those hours are over.")
    if part and change.now < part.starts_at:
        require_long_enough_pieces(shift, shift, part)
    return remaining_hours(part or shift, change.now)


def _vacancy_for(unit: Unit, role: Role, hours: Span) -> Shift | None:
    """Return the vacancy that overlaps `hours` the most. Only an uncut shift can stretch to fit."""

    def shared(vacancy: Shift) -> float:
        both = hours.within(vacancy)
        fits = both and (both == hours or not vacancy.piece_of)
        return both.length / hours.length if both and fits else 0

    vacancies = unit.shifts.during(*hours).filter(holder=None, role=role).order_by("pk")
    return max(
        (vacancy for vacancy in vacancies if shared(vacancy) >= 1 / 4), key=shared, default=None
    )


def _judge(member: Membership, shift: Shift, target: Shift, hours: Span) -> Verdict:
    """Check the nurse's role, qualifications and overlaps. A float does not change their hours."""
    slot = copy(target)
    slot.set_hours(*hours)
    moving = [affected for affected in (shift, target) if affected.pk]
    judge = Judge([member], [shift], claimed_at=None, moving=moving)
    return judge.taking(member, slot, gives_up=shift).without("leave")


def _shortage_findings(home: Change, shift: Shift, hours: Span) -> list[Finding]:
    lacks = qualifications_lost_without(member_or_guest(home.unit, shift.holder_id), shift, hours)
    says = f"It leaves {home.unit.name} with too few who hold {' or '.join(lacks)}."
    return [Finding("need", Level.REVIEW, says)] if lacks else []


def _add_to_receiving_unit(
    receiving: Change,
    person: Person,
    target: Shift,
    hours: Span,
    *,
    filled: Span | None,
    home: Unit,
    workday: date,
    note: str,
) -> Shift:
    """Put a nurse on the receiving unit's schedule, and return their shift there.

    `target` is either a new shift, or a vacancy of which the nurse fills the hours in `filled`.
    """
    if not filled:
        target.set_hours(*hours)
        target.listed_for, target.workday = person, workday
    move = Move(
        target,
        person,
        Kind.FLOATED_IN,
        part=filled,
        new_hours=hours if filled and filled != hours else None,
        private=note,
        facts={"unit": home.name},
    )
    moved = move_hours(receiving, move)
    announce(receiving, moved.event, *moved.news)
    return moved.current(target)


def _require_free_to_return(
    receiving: Change, away: Away, pieces: ShiftQuerySet, hours: Span
) -> None:
    """Refuse if the nurse has called in sick or has been floated on to another unit.

    Ending a float tells the nurse to come to work, which would be wrong in either case.
    """
    name, unit = away.person.name, receiving.unit
    calls = unit.postings.filter(shift__in=pieces, absent=away.person).overlapping(hours)
    if calls.exists() and not pieces.during(*hours).filter(holder=away.person).exists():
        raise Refusal(
            Code.CHANGED,
            f"{name} called in sick for those hours on {unit.name}, so nothing was done. "
            "If that was a mistake, put it right on that shift first.",
        )
    onward = unit.away.in_force(receiving.now).filter(shift__in=pieces, person=away.person)
    if later := onward.exclude(to_unit=None).first():
        raise Refusal(
            Code.CHANGED,
            f"{name} was floated on from {unit.name} to {later.to_unit}. Reverse that float first.",
        )


def _remove_from_receiving_unit(
    receiving: Change, away: Away, pieces: ShiftQuerySet, span: Span, *, vacates: bool
) -> None:
    """Take the nurse off whatever they still have of these hours on the receiving unit."""
    own_pieces = pieces.during(*span).filter(unit=receiving.unit, holder=away.person)
    for piece in own_pieces.order_by("starts_at"):
        move = Move(
            piece,
            None if vacates else away.person,
            Kind.FLOAT_OFF,
            part=span.within(piece),
            cancels=not vacates,
            facts={"unit": away.unit.name},
        )
        moved = move_hours(receiving, move)
        announce(receiving, moved.event, *moved.news)
        if vacates:
            put_on_offer(receiving, moved.current(piece), _terms_before(piece), Span.of(piece))


def _terms_before(vacancy: Shift) -> Terms:
    """Return a vacancy's terms from before the float, to keep its urgency and incentive."""
    filled = Posting.objects.filter(
        shift__in=Shift.objects.pieces_of(vacancy), giver=None, status=Posting.Status.FILLED
    )
    last = filled.overlapping(vacancy).order_by("pk").last()
    return replace(Terms.of(last).first_come(), rest_of_id=None) if last else Terms()
