"""Moving a nurse to another unit for some of her shift, and bringing her back."""

from copy import copy
from dataclasses import replace

from psycopg.types.range import Range

from claims.floating import texts
from claims.floating.away import as_it_stands, bring_back, only_she_brings, require_still_here
from claims.roster.models import Shift, ShiftQuerySet
from claims.roster.parts import require_no_sliver, still_ahead
from claims.rules.policy import Finding, Level
from claims.rules.verdict import Verdict
from claims.staff.changes import Actor, Change, changing_units
from claims.staff.events import Kind
from claims.staff.formats.local_time import Span
from claims.staff.formats.names import role_key
from claims.staff.models import Access, Membership, Person, Role, Unit
from claims.staff.refusals import Code, Refusal
from claims.swaps.checks import as_seen, override_note
from claims.swaps.guests import member_or_guest, sign_in_guest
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
    """She fills a vacancy there if one fits, and leaves none behind on her own unit."""
    if to.pk == shift.unit_id:
        raise Refusal(Code.BAD_INPUT, f"That shift is on {to.name} already.")
    with changing_units([shift.unit_id, to.pk], by=by, access=Access.CHARGE) as changes:
        home, there = changes[shift.unit_id], changes[to.pk]
        require_still_here(home, shift, part or Span.of(shift))
        shift = as_seen(home, shift, seen)
        if not (person := shift.holder):
            raise Refusal(Code.BAD_INPUT, "Nobody works that shift, so there is nobody to float.")
        hours = _hours_to_float(home, shift, part)
        home.lock_people(person.pk)
        role = role or role_like(there.unit, shift.role)
        vacancy = _vacancy_for(there.unit, role, hours)
        target = vacancy or Shift(unit=there.unit, role=role, source=Shift.Source.CHARGE)
        member = member_or_guest(there.unit, person.pk)
        verdict = _judge(member, shift, target, hours).plus(_leaves_short(home, shift, hours))
        note = override_note(home, verdict, reason, [person.pk])
        filled = hours.within(vacancy) if vacancy else None

        facts = {"unit": there.unit.name}
        out = Move(shift, person, Kind.FLOATED_OUT, part=hours, cancels=True, facts=facts)
        left = move_hours(home, out)
        sign_in_guest(there, person, role)
        to_shift = _put_on(there, person, target, hours, filled=filled, home=home.unit, note=note)
        news = texts.floated(home, shift, there.unit, role, kept=left.rest)
        announce(home, left.event, *left.news, news)
        return home.unit.away.create(
            person=person,
            shift=shift,
            starts_at=hours.starts_at,
            ends_at=hours.ends_at,
            to_unit=there.unit,
            to_shift=to_shift,
            filled=Range(*filled) if filled else None,
        )


def end_float(*, by: Actor, away: Away) -> None:
    """Sends her back from now on. Any vacancy that she had filled there is on offer again."""
    if not (away.to_unit_id and away.to_shift):
        raise Refusal(Code.NOT_FOUND, "That is not a float.")
    with changing_units([away.unit_id, away.to_unit_id], by=by, access=Access.CHARGE) as changes:
        home, there = changes[away.unit_id], changes[away.to_unit_id]
        away = as_it_stands(home, away)
        home.lock_people(away.person_id)
        hours = still_ahead(away, home.now)
        pieces = Shift.objects.pieces_of(Shift.objects.get(pk=away.to_shift_id or 0))
        _require_free_to_return(there, away, pieces, hours)
        was_vacant = [Span(away.filled.lower, away.filled.upper)] if away.filled else []
        for span in hours.without(*was_vacant):
            _take_off(there, away, pieces, span, vacates=False)
        for span in filter(None, map(hours.within, was_vacant)):
            _take_off(there, away, pieces, span, vacates=True)
        moved = bring_back(home, away, Kind.FLOATED_BACK, unit=there.unit.name)
        announce(home, moved.event, texts.float_ended(home, away, moved.now(away.shift), hours))


def role_like(unit: Unit, role: Role) -> Role:
    for one in unit.roles.all():
        if role_key(one.name) == role_key(role.name):
            return one
    raise Refusal(Code.BAD_INPUT, f"{unit.name} has no {role.name} role.")


def _hours_to_float(change: Change, shift: Shift, part: Span | None) -> Span:
    if part and not Span.of(shift).covers(part):
        raise Refusal(Code.BAD_INPUT, "She can be floated only for hours of her own shift.")
    if change.now >= (part or shift).ends_at:
        raise Refusal(Code.TOO_LATE, "Those hours are over.")
    if part and change.now < part.starts_at:
        require_no_sliver(shift, shift, part)
    return still_ahead(part or shift, change.now)


def _vacancy_for(unit: Unit, role: Role, hours: Span) -> Shift | None:
    """The vacancy that shares most of her hours. Only an uncut one can stretch to fit them."""

    def shared(vacancy: Shift) -> float:
        both = hours.within(vacancy)
        fits = both and (both == hours or not vacancy.piece_of)
        return both.length / hours.length if both and fits else 0

    vacancies = unit.shifts.during(*hours).filter(holder=None, role=role).order_by("pk")
    return max((one for one in vacancies if shared(one) >= 1 / 4), key=shared, default=None)


def _judge(member: Membership, shift: Shift, target: Shift, hours: Span) -> Verdict:
    """Her hours stay the same, so this is about her role, her qualifications and any overlap."""
    slot = copy(target)
    slot.set_hours(*hours)
    moving = [one for one in (shift, target) if one.pk]
    judge = Judge([member], [shift], claimed_at=None, moving=moving)
    return judge.taking(member, slot, gives_up=shift).without("leave")


def _leaves_short(home: Change, shift: Shift, hours: Span) -> list[Finding]:
    lacks = only_she_brings(member_or_guest(home.unit, shift.holder_id), shift, hours)
    says = f"It leaves {home.unit.name} with too few who hold {' or '.join(lacks)}."
    return [Finding("need", Level.REVIEW, says)] if lacks else []


def _put_on(
    there: Change,
    person: Person,
    target: Shift,
    hours: Span,
    *,
    filled: Span | None,
    home: Unit,
    note: str,
) -> Shift:
    """`target` is a vacancy of which she fills `filled`, or else a new shift. Returns hers."""
    if not filled:
        target.set_hours(*hours)
        target.listed_for = person
    move = Move(
        target,
        person,
        Kind.FLOATED_IN,
        part=filled,
        new_hours=hours if filled and filled != hours else None,
        private=note,
        facts={"unit": home.name},
    )
    moved = move_hours(there, move)
    announce(there, moved.event, *moved.news)
    return moved.now(target)


def _require_free_to_return(there: Change, away: Away, pieces: ShiftQuerySet, hours: Span) -> None:
    """Reversing it tells her to come to work, which is wrong if she is sick or has moved on."""
    name, unit = away.person.name, there.unit
    calls = unit.postings.filter(shift__in=pieces, absent=away.person).overlapping(hours)
    if calls.exists() and not pieces.during(*hours).filter(holder=away.person).exists():
        raise Refusal(
            Code.CHANGED,
            f"{name} called in sick for those hours on {unit.name}, so nothing was done. "
            "If that was a mistake, put it right on that shift first.",
        )
    onward = unit.away.in_force(there.now).filter(shift__in=pieces, person=away.person)
    if later := onward.exclude(to_unit=None).first():
        raise Refusal(
            Code.CHANGED,
            f"{name} was floated on from {unit.name} to {later.to_unit}. Reverse that float first.",
        )


def _take_off(
    there: Change, away: Away, pieces: ShiftQuerySet, span: Span, *, vacates: bool
) -> None:
    """Takes her off whatever she still has of these hours on the unit that she went to."""
    hers = pieces.during(*span).filter(unit=there.unit, holder=away.person)
    for piece in hers.order_by("starts_at"):
        move = Move(
            piece,
            None if vacates else away.person,
            Kind.FLOAT_OFF,
            part=span.within(piece),
            cancels=not vacates,
            facts={"unit": away.unit.name},
        )
        moved = move_hours(there, move)
        announce(there, moved.event, *moved.news)
        if vacates:
            put_on_offer(there, moved.now(piece), _terms_before(piece), Span.of(piece))


def _terms_before(vacancy: Shift) -> Terms:
    """The terms that it had until she filled it, so it keeps its urgency and its incentive."""
    filled = Posting.objects.filter(
        shift__in=Shift.objects.pieces_of(vacancy), giver=None, status=Posting.Status.FILLED
    )
    last = filled.overlapping(vacancy).order_by("pk").last()
    return replace(Terms.of(last).first_come(), rest_of_id=None) if last else Terms()
