"""Puts the facts before the rules. The list, the offers and the claim all judge through here."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from functools import lru_cache

from django.utils.functional import cached_property

from claims.roster.models import Shift
from claims.rules.facts import Nurse, Post
from claims.rules.needs import Need, fewest_on
from claims.rules.policy import Policy
from claims.rules.verdict import Verdict, judge, oversight
from claims.staff.clockface import Hours, Span
from claims.staff.models import Membership, Unit
from claims.staff.refusals import Code, Refusal
from claims.swaps.guests import member_or_guest
from claims.swaps.models import Claim
from claims.swaps.schedules import Commitments, QualifiedShifts, qualified_shifts

_judge_or_recall = lru_cache(maxsize=8_000)(judge)


class Judge:
    """Loads what it needs for these people and periods once, however much it is then asked."""

    def __init__(
        self,
        members: Sequence[Membership],
        periods: Sequence[Hours],
        *,
        claimed_at: datetime | None,  # None when a charge nurse makes the change herself
        moving: Sequence[Shift] = (),  # the change ends any request for these, so none counts
        asked_often: bool = False,  # so a verdict on the very same facts is worth keeping
    ) -> None:
        self._judge = _judge_or_recall if asked_often else judge
        self.claimed_at = claimed_at
        self.start = min(period.starts_at for period in periods)
        self.end = max(period.ends_at for period in periods)
        self.units = {member.unit_id: member.unit for member in members}
        self.policies = {unit.pk: Policy.of(unit.rules) for unit in self.units.values()}
        self.needs = {unit.pk: _qualified_needs(unit) for unit in self.units.values()}
        self.members: dict[tuple[int, int | None], Membership] = {
            (member.unit_id, member.person_id): member for member in members
        }
        commitments = Commitments(
            {member.person_id for member in members},
            self.start,
            self.end,
            moving=[shift.pk for shift in moving],
        )
        self._nurses = {key: commitments.nurse(member) for key, member in self.members.items()}
        self._posts: dict[tuple[object, ...], Post] = {}
        self._in_the_way: dict[tuple[object, ...], set[int | None]] = {}

    def nurse(self, member: Membership) -> Nurse:
        return self._nurses[member.unit_id, member.person_id]

    def taking(
        self,
        member: Membership,
        shift: Shift,
        hours: Hours | None = None,
        *,
        gives_up: Shift | None = None,
    ) -> Verdict:
        hours = hours or shift
        slot = shift.slot.part(hours.starts_at, hours.ends_at)
        policy, clock = self.policies[member.unit_id], member.unit.clock
        post = self._post(shift, slot.starts_at, slot.busy_until)
        lost = gives_up.pk if gives_up else None
        verdict = self._judge(self.nurse(member), slot, post, policy, clock, gives_up=lost)
        return (
            verdict.plus(oversight(slot, policy, self.claimed_at)) if self.claimed_at else verdict
        )

    def clashes(self, member: Membership, shift: Shift, *, gives_up: Shift) -> bool:
        key = member.person_id, shift.starts_at, shift.busy_until  # most shifts are alike
        if key not in self._in_the_way:
            hers = filter(shift.slot.clashes_with, self.nurse(member).shifts)
            self._in_the_way[key] = {slot.shift_id for slot in hers}
        return not self._in_the_way[key] <= {gives_up.pk}

    def trading(self, me: Membership, mine: Shift, her: Membership, hers: Shift) -> Verdict:
        for_me, for_her = self.each_side(me, mine, her, hers)
        return as_one_trade(me, for_me, her, for_her)

    def each_side(
        self, me: Membership, mine: Shift, her: Membership, hers: Shift
    ) -> tuple[Verdict, Verdict]:
        return self.taking(me, hers, gives_up=mine), self.taking(her, mine, gives_up=hers)

    def _post(self, shift: Shift, start: datetime, end: datetime) -> Post:
        key = shift.pk, start, end
        if key not in self._posts:
            requires = (*shift.requires, *self.only_she_brings(shift, start, end))
            self._posts[key] = Post(shift.role.name, tuple(shift.role.covered_by), requires)
        return self._posts[key]

    def lacking(self, shift: Shift, hours: Hours) -> set[str]:
        """The qualifications that the floor is short of in these hours, this shift aside."""
        needs = self.needs[shift.unit_id]
        return {one.qualification for one in needs if self._is_short_without(shift, one, hours)}

    def only_she_brings(self, shift: Shift, start: datetime, end: datetime) -> Iterator[str]:
        """The qualifications that the floor would be short of without this shift's holder."""
        holder = self.members.get((shift.unit_id, shift.holder_id))
        for need in self.needs[shift.unit_id]:
            if not shift.holder_id or (holder and need.qualification not in holder.qualifications):
                continue  # known without a query
            brings_it = shift.pk in self._qualified[shift.unit_id, need.qualification]
            if brings_it and self._is_short_without(shift, need, Span(start, end)):
                yield need.qualification

    def _is_short_without(self, shift: Shift, need: Need, hours: Hours) -> bool:
        clock = self.units[shift.unit_id].clock
        qualified = self._qualified[shift.unit_id, need.qualification]
        others = [span for pk, span in qualified.items() if pk != shift.pk]
        today = clock.date_of(hours.starts_at)
        for day in (today + timedelta(days=offset) for offset in (-1, 0, 1)):
            shared = Span(*clock.period(day, need.start, need.end)).within(hours)
            if need.applies_on(day) and shared and fewest_on(others, *shared) < need.count:
                return True
        return False

    @cached_property
    def _qualified(self) -> QualifiedShifts:
        names = {need.qualification for needs in self.needs.values() for need in needs}
        return qualified_shifts(self.units, names, self.start, self.end)


def as_one_trade(me: Membership, for_me: Verdict, her: Membership, for_her: Verdict) -> Verdict:
    """Both sides as one verdict, with `me`'s hours for the week and both nurses' overtime."""
    overtime = for_me.added_overtime + for_her.added_overtime
    both = replace(for_me, findings=(), added_overtime=overtime)
    return both.plus([*for_me.about(me.person.name), *for_her.about(her.person.name)])


def _qualified_needs(unit: Unit) -> list[Need]:
    return [Need.of(stored) for stored in unit.needs if stored["qualification"]]


def member_of(unit: Unit, person_id: int | None) -> Membership:
    members = unit.memberships.current().select_related("person", "role")
    if member := members.filter(person__in=filter(None, [person_id])).first():
        return member
    raise Refusal(Code.NOT_ON_STAFF, f"That person is not on {unit.name}'s staff.")


def judge_again(unit: Unit, claim: Claim) -> Verdict:
    """Judges a pending claim on the schedules as they are now."""
    shift, taker = claim.posting.shift, member_or_guest(unit, claim.taker_id)
    if claim.in_return is None:
        alone = Judge([taker], [claim], claimed_at=claim.made_at, moving=[shift])
        return alone.taking(taker, shift, claim)
    giver = member_of(unit, claim.posting.giver_id)
    both = Judge([taker, giver], [shift, claim.in_return], claimed_at=claim.made_at, moving=[shift])
    return both.trading(taker, claim.in_return, giver, shift)
