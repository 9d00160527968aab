"""When census is low, a nurse is sent home, perhaps on call, and may be called back."""

from claims.floating import texts
from claims.floating.away import (
    bring_back,
    qualifications_lost_without,
    reload_current_away,
    require_still_here,
)
from claims.roster.models import Shift
from claims.roster.parts import remaining_hours
from claims.rules.filling import Filling
from claims.staff.changes import Actor, Change, changing
from claims.staff.events import Kind
from claims.staff.formats.local_time import Span
from claims.staff.models import Access
from claims.staff.refusals import AlreadyDone, Code, Refusal
from claims.swaps.checks import as_seen
from claims.swaps.guests import member_or_guest
from claims.swaps.models import Away, Volunteer
from claims.swaps.moves import Move, move_hours
from claims.swaps.texts import announce


def send_home(*, by: Actor, shift: Shift, standby: bool, seen: str = "") -> Away:
    """Take a nurse off the rest of their shift, without creating a vacancy."""
    with changing(shift.unit_id, by=by, access=Access.CHARGE) as change:
        _require_turned_on(change)
        require_still_here(change, shift, Span(max(change.now, shift.starts_at), shift.ends_at))
        shift = as_seen(change, shift, seen)
        if not (person := shift.holder):
            raise Refusal(Code.BAD_INPUT, "Nobody works that shift. Cancel it instead.")
        hours = remaining_hours(shift, change.now)
        if lacks := qualifications_lost_without(
            member_or_guest(change.unit, person.pk), shift, hours
        ):
            says = f"Without {person.name}, too few would hold {' or '.join(lacks)}."
            raise Refusal(Code.RULE, says)
        move = Move(shift, person, Kind.SENT_HOME, cancels=True, facts={"standby": standby})
        moved = move_hours(change, move)
        announce(change, moved.event, *moved.news, texts.sent_home(change, shift, standby=standby))
        return change.unit.away.create(
            person=person,
            shift=shift,
            starts_at=hours.starts_at,
            ends_at=hours.ends_at,
            standby=standby,
        )


def call_back(*, by: Actor, away: Away) -> None:
    with changing(away.unit_id, by=by, access=Access.CHARGE) as change:
        away = _reload_low_census(change, away)
        change.lock_people(away.person_id)
        hours = remaining_hours(away, change.now)
        moved = bring_back(change, away, Kind.CALLED_BACK)
        announce(change, moved.event, texts.called_back(change, moved.current(away.shift), hours))


def end_standby(*, by: Actor, away: Away) -> None:
    with changing(away.unit_id, by=by, access=Access.CHARGE) as change:
        away = _reload_low_census(change, away)
        if not away.standby:
            raise AlreadyDone(f"{away.person.name} is not on standby.")
        Away.objects.filter(pk=away.pk).update(standby=False)
        event = change.record(Kind.STANDBY_ENDED, away, person=away.person, shift_id=away.shift_id)
        announce(change, event, texts.standby_ended(change, away))


def volunteer(*, by: Actor, shift: Shift, would_go: bool, seen: str = "") -> None:
    """Record whether the holder is willing to go home. A charge nurse may answer for them."""
    with changing(shift.unit_id, by=by) as change:
        shift = as_seen(change, shift, seen)
        change.require(Access.NURSE if change.is_by(shift.holder_id) else Access.CHARGE)
        _require_turned_on(change)
        Volunteer.objects.filter(person=shift.holder_id or 0, whole_id=shift.whole_id).delete()
        if would_go and shift.holder:
            Volunteer.objects.create(person=shift.holder, whole_id=shift.whole_id)


def _reload_low_census(change: Change, away: Away) -> Away:
    if away.to_unit_id:
        raise Refusal(Code.NOT_FOUND, "She has been floated, not sent home.")
    return reload_current_away(change, away)


def _require_turned_on(change: Change) -> None:
    if not Filling.of(change.unit.filling).low_census:
        raise Refusal(Code.NOT_OFFERED, f"{change.unit.name} has not turned on low census.")
