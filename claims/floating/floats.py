"""A charge nurse can move a nurse to another unit for some of a shift."""

from claims.floating import texts
from claims.floating.away import qualifications_lost_without, require_still_here
from claims.roster.models import Shift
from claims.roster.parts import remaining_hours, require_long_enough_pieces
from claims.rules.kinds import FLOOR
from claims.rules.policy import Finding, Level
from claims.staff.changes import Actor, Change, changing_units
from claims.staff.events import Kind
from claims.staff.formats.local_time import Span
from claims.staff.formats.names import role_key
from claims.staff.models import Access, Role, Unit
from claims.staff.refusals import Code, Refusal
from claims.swaps.checks import as_seen, require_on_the_floor
from claims.swaps.filling.incentives import ShiftIncentives, record_incentives
from claims.swaps.guests import save_guest_membership
from claims.swaps.models import Away, total
from claims.swaps.moves import Move, move_hours
from claims.swaps.moves.on_flag import NeedsReason
from claims.swaps.orientees import orientees_with, separation_findings
from claims.swaps.texts import announce, state_incentive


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

    The nurse fills a vacancy there if any fits, and gets their share of its incentive. They leave
    no vacancy on their own unit.
    """
    if to.pk == shift.unit_id:
        raise Refusal(Code.BAD_INPUT, f"That shift is already on {to.name}.")
    with changing_units([shift.unit_id, to.pk], by=by, access=Access.CHARGE) as changes:
        home, receiving = changes[shift.unit_id], changes[to.pk]
        require_still_here(home, shift, part or Span.of(shift))
        shift = as_seen(home, shift, seen)
        if not (person := shift.holder):
            raise Refusal(Code.BAD_INPUT, "That shift is open, so there is nobody to float.")
        require_on_the_floor(shift, "floated")
        hours = _hours_to_float(home, shift, part)
        home.lock_people(person.pk)
        role = role or _matching_role(receiving.unit, shift.role)
        vacancy = _vacancy_for(receiving.unit, role, hours)
        target = vacancy or Shift(unit=receiving.unit, role=role, source=Shift.Source.CHARGE)
        on_flag = NeedsReason(reason, _shortage_findings(home, shift, hours))
        portions = ShiftIncentives(vacancy, home.now).portions_for(hours) if vacancy else []

        facts = {"unit": receiving.unit.name}
        out = Move(shift, person, Kind.FLOATED_OUT, part=hours, cancels=True, facts=facts)
        left = move_hours(home, out)
        save_guest_membership(receiving, person, role)
        arrived = move_hours(receiving, _arrival(home, shift, target), on_flag=on_flag)
        record_incentives(receiving, person, target, portions)
        announce(receiving, arrived.event, *arrived.news)
        incentive = state_incentive(receiving.unit, total(portions, hours))
        news = texts.floated(home, shift, receiving.unit, role, kept=left.rest, incentive=incentive)
        announce(home, left.event, *left.news, news)
        return home.unit.away.create(
            person=person,
            shift=shift,
            starts_at=hours.starts_at,
            ends_at=hours.ends_at,
            event=left.event,
            to_unit=receiving.unit,
            to_shift=arrived.current(target),
        )


def _matching_role(unit: Unit, role: Role) -> Role:
    for candidate in unit.roles.all():
        if role_key(candidate.name) == role_key(role.name):
            return candidate
    raise Refusal(Code.BAD_INPUT, f"{unit.name} has no {role.name} role.")


def _hours_to_float(change: Change, shift: Shift, part: Span | None) -> Span:
    if part and not Span.of(shift).covers(part):
        raise Refusal(Code.BAD_INPUT, "A nurse can be floated only for hours of their own shift.")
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

    vacancies = unit.shifts.during(*hours).filter(holder=None, role=role, kind=FLOOR).order_by("pk")
    return max(
        (vacancy for vacancy in vacancies if shared(vacancy) >= 1 / 4), key=shared, default=None
    )


def _shortage_findings(home: Change, shift: Shift, hours: Span) -> list[Finding]:
    lacks = qualifications_lost_without(home.unit, shift, hours)
    says = f"{home.unit.name} would have too few staff with {' or '.join(lacks)}."
    shortage = [Finding("need", Level.REVIEW, says)] if lacks else []
    return shortage + separation_findings(orientees_with(shift, hours))


def _arrival(home: Change, left: Shift, target: Shift) -> Move:
    """Return the move that gives a nurse the hours that they `left`, on the receiving unit.

    `target` is either a new shift, or a vacancy that the nurse fills.
    """
    hours = Span.of(left)
    filled = hours.within(target) if target.pk else None
    if not filled:
        target.set_hours(*hours)
        target.listed_for = left.holder
    return Move(
        target,
        left.holder,
        Kind.FLOATED_IN,
        part=filled,
        new_hours=hours if filled and filled != hours else None,
        workday=left.workday,
        facts={"unit": home.unit.name},
    )
