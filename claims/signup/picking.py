"""These actions take and give up spots for a nurse."""

from datetime import date, datetime, timedelta
from typing import NamedTuple

from claims.planning.grid.sketch import WEEK
from claims.records.placement import Part
from claims.roster.models import SignUp
from claims.roster.picks import release, take_spot
from claims.rules.facts import Slot
from claims.rules.verdict import Verdict
from claims.signup.periods import reload_signup
from claims.signup.schedules import schedules_of
from claims.signup.spots import Spot, spots_to_pick
from claims.staff.changes import Change, changing_unseen, not_yours
from claims.staff.formats.local_time import day_name
from claims.staff.models import Access, Membership, Person
from claims.staff.refusals import AlreadyDone, Code, Refusal
from claims.staff.viewer import Viewer
from notifications.database import database_now


class Picked(NamedTuple):
    spot: Spot
    verdict: Verdict  # It has only notices, such as overtime.


class Repeated(NamedTuple):
    picked: int
    overtime: timedelta  # that those picks add
    skipped: list[str]  # why each other day could not be picked


def pick(*, by: Person, signup: SignUp, day: date, part: Part) -> Picked:
    """Take a spot, in place of any other that the nurse has picked on that day.

    A full day is refused without waiting for the unit's lock.
    """
    member, now = _member(signup, by), database_now()
    _require_turn(signup, member, now)
    signup.unit = member.unit  # as it is now
    if not (spot := spots_to_pick(signup, member.role, now).get((day, part))):
        says = f"{day_name(day)} has no {member.role.name} spots on {part.plural}."
        raise Refusal(Code.NOT_OFFERED, says)
    own = signup.picks.filter(person=by, spots__day=day)
    if spot.left <= 0 and not own.filter(spots__part=part).exists():
        raise _full(spot)
    with changing_unseen(signup.unit_id, by=by) as change:
        signup, member = _under_lock(change, signup, by)
        if picked := list(own.values_list("spots__part", flat=True)):
            if part in picked:
                raise AlreadyDone(f"You already picked {spot}.")
            release(own)
        return Picked(spot, _Picker(signup, member, change.now).take(spot))


def give_up(*, by: Person, signup: SignUp, day: date) -> None:
    with changing_unseen(signup.unit_id, by=by) as change:
        signup, _ = _under_lock(change, signup, by)
        own = signup.picks.filter(person=by, spots__day=day)
        if not own.exists():
            raise AlreadyDone(f"You have no pick on {day_name(day)}.")
        release(own)


def repeat_week(*, by: Person, signup: SignUp, first: date) -> Repeated:
    """Pick the same days as in the week from `first`, in each later week that has room."""
    with changing_unseen(signup.unit_id, by=by) as change:
        signup, member = _under_lock(change, signup, by)
        own = dict(signup.picks.filter(person=by).values_list("spots__day", "spots__part"))
        pattern = {day: Part(part) for day, part in own.items() if first <= day < first + WEEK}
        if not pattern:
            raise Refusal(Code.BAD_INPUT, "Pick some days in that week first.")
        wanted = [
            (later, pattern[source])
            for later in signup.dates
            if later >= first + WEEK and later not in own
            if (source := first + (later - first) % WEEK) in pattern
        ]
        if not wanted:
            raise AlreadyDone("You have already picked those days in every later week.")
        spots = spots_to_pick(signup, member.role, change.now)
        picker, overtime, skipped = _Picker(signup, member, change.now), timedelta(), []
        for day, part in wanted:
            try:
                if (day, part) not in spots:
                    raise Refusal(Code.NOT_OFFERED, f"{day_name(day)} has no spots.")
                overtime += picker.take(spots[day, part]).added_overtime
            except Refusal as refusal:
                skipped.append(str(refusal))
        return Repeated(len(wanted) - len(skipped), overtime, list(dict.fromkeys(skipped)))


def _require_turn(signup: SignUp, member: Membership, now: datetime) -> None:
    clock, starts = signup.unit.clock, signup.opens_for(member.signup_group)
    if not signup.is_open(now):
        says = f"Sign-up closed {clock.moment(signup.closes_at)}. Ask your scheduler about changes."
        raise Refusal(Code.TOO_LATE, says)
    if now < starts:
        raise Refusal(
            Code.NOT_OFFERED, f"It is not your turn yet. You can pick from {clock.moment(starts)}."
        )


class _Picker:
    """A picker takes spots for one nurse, while they and their unit are locked."""

    def __init__(self, signup: SignUp, member: Membership, now: datetime) -> None:
        self.signup, self.member, self.now = signup, member, now
        self.schedule = schedules_of(signup.unit, [member], signup.commitments)[member.person_id]

    def take(self, spot: Spot) -> Verdict:
        """Refuse whatever would stop a claim or send it for approval. Nobody approves a pick."""
        slot = self.schedule.slot_for(spot.hours)
        verdict = self.schedule.verdict(slot, role=spot.role)
        if verdict.flagged_for:
            why = self._clash_with_a_draft(slot) or verdict.reasons
            raise Refusal(verdict.refusal_code, f"You can't pick {spot}. {why}")
        self._require_within_fte()
        if not take_spot(self.signup, self.member, spot.day, spot.part, spot.hours, room=spot.room):
            raise _full(spot)
        self.schedule.add(slot)
        return verdict

    def _clash_with_a_draft(self, slot: Slot) -> str:
        """Describe an overlap with a draft shift, which the rules would call scheduled."""
        for other in filter(slot.clashes_with, self.schedule.nurse.shifts):
            if (other.shift_id or 0) < 0:
                hours = self.signup.unit.clock.dated_span(other.starts_at, other.ends_at)
                return f"It overlaps {hours}, which is planned for you on {other.unit}."
        return ""

    def _require_within_fte(self) -> None:
        signup, progress = self.signup, self.schedule.progress
        if progress.is_at_fte and self.now < signup.extras_at:
            says = f"You have all the shifts that your FTE allows, which is {progress.shifts.due}."
            if signup.extras_at < signup.closes_at:
                says += f" You can pick more from {signup.unit.clock.moment(signup.extras_at)}."
            raise Refusal(Code.LIMIT, says)


def _member(signup: SignUp, person: Person) -> Membership:
    if member := Viewer.of(person).memberships.get(signup.unit_id):
        return member
    raise not_yours(signup.unit, Access.NURSE)


def _under_lock(change: Change, signup: SignUp, person: Person) -> tuple[SignUp, Membership]:
    if not (member := change.lock_members(person.pk).get(person.pk)):
        raise not_yours(change.unit, Access.NURSE)
    current = reload_signup(change, signup)
    _require_turn(current, member, change.now)
    return current, member


def _full(spot: Spot) -> Refusal:
    return Refusal(Code.TAKEN, f"Someone else got the last spot, so {spot} is full.")
