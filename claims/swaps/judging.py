"""This module loads facts and runs the rules on them, for lists, offers and claims alike."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from functools import lru_cache, partial

from django.utils.functional import cached_property

from claims.roster.models import Shift
from claims.rules.facts import JobRequirements, Nurse, Slot
from claims.rules.fitness import lost_picks, picks_ruled_out
from claims.rules.needs import Need, lowest_headcount
from claims.rules.policy import Policy
from claims.rules.verdict import Verdict, judge, oversight_findings
from claims.staff.formats.local_time import Hours, Span
from claims.staff.models import Membership, Unit
from claims.staff.refusals import Code, Refusal
from claims.swaps.commitments import Minimums
from claims.swaps.guests import members_or_guests
from claims.swaps.models import Claim
from claims.swaps.orientees import Pairing, paired_with, pairings_on, separation_findings
from claims.swaps.schedules import Bookings, QualifiedShifts, qualified_shifts
from notifications.database import fetch_rows

_cached_judge = lru_cache(maxsize=8_000)(judge)


class Evidence:
    """This is what the rules need to know about some people and periods. Judges can share it."""

    def __init__(self, members: Sequence[Membership], periods: Sequence[Hours]) -> None:
        self.start = min(period.starts_at for period in periods)
        self.end = max(period.ends_at for period in periods)
        self.units = {member.unit_id: member.unit for member in members}
        self.policies = {unit.pk: Policy.of(unit.rules) for unit in self.units.values()}
        self.needs = {unit.pk: _qualified_needs(unit) for unit in self.units.values()}
        self.minimums = {pk: Minimums(unit, self.policies[pk]) for pk, unit in self.units.items()}
        people = {member.person_id for member in members}
        self.bookings = Bookings(people, self.start, self.end)

    @cached_property
    def qualified_people(self) -> set[int]:
        """Return the ids of people who have a needed qualification. Most givers have none."""
        rows = fetch_rows(
            "SELECT person_id FROM staff_membership"
            " WHERE unit_id = ANY(%(units)s) AND qualifications ?| %(names)s",
            {"units": list(self.units), "names": sorted(self._qualifications)},
        )
        return {person_id for (person_id,) in rows}

    @cached_property
    def qualified(self) -> QualifiedShifts:
        return qualified_shifts(self.units, self._qualifications, self.start, self.end)

    @cached_property
    def pairings(self) -> list[Pairing]:
        return pairings_on(self.units.values(), Span(self.start, self.end))

    @property
    def _qualifications(self) -> set[str]:
        return {need.qualification for needs in self.needs.values() for need in needs}


class Judge:
    """A judge loads the facts for some people and periods once, and then gives many verdicts."""

    def __init__(
        self,
        members: Sequence[Membership],
        periods: Sequence[Hours],
        *,
        claimed_at: datetime | None,  # None when a charge nurse makes the change directly
        moving: Sequence[Shift] = (),  # requests for these are ignored, as the change ends them
        is_undo: bool = False,  # the unit may go back to lacking a qualification or a preceptor
        asked_often: bool = False,  # cache verdicts, since the same facts will come up again
        evidence: Evidence | None = None,  # already loaded for at least these people and periods
    ) -> None:
        self._judge = _cached_judge if asked_often else judge
        self.claimed_at, self._is_undo = claimed_at, is_undo
        self._evidence = evidence = evidence or Evidence(members, periods)
        self.start, self.end = evidence.start, evidence.end
        self.units, self.policies, self.needs = evidence.units, evidence.policies, evidence.needs
        if is_undo:
            self.needs = {unit_id: [] for unit_id in self.units}
        self.members: dict[tuple[int, int | None], Membership] = {
            (member.unit_id, member.person_id): member for member in members
        }
        moving_ids = {shift.pk for shift in moving}
        self._nurses = {
            key: evidence.bookings.nurse(member, moving_ids, periods)
            for key, member in self.members.items()
        }
        self._posts: dict[tuple[object, ...], JobRequirements] = {}
        self._clashing_shift_ids: dict[tuple[object, ...], set[int | None]] = {}

    def nurse(self, member: Membership) -> Nurse:
        return self._nurses[member.unit_id, member.person_id]

    def taking(
        self,
        member: Membership,
        shift: Shift,
        hours: Hours | None = None,
        *,
        gives_up: Shift | Slot | None = None,
    ) -> Verdict:
        hours = hours or shift
        slot = shift.slot.part(hours.starts_at, hours.ends_at)
        lost = gives_up.slot if isinstance(gives_up, Shift) else gives_up
        return self.verdict(member, self.nurse(member), shift, slot, (lost,) if lost else ())

    def verdict(
        self, member: Membership, nurse: Nurse, shift: Shift, slot: Slot, gives_up: tuple[Slot, ...]
    ) -> Verdict:
        """Judge a slot of `shift` for the member, taking their facts to be `nurse`."""
        policy, clock = self.policies[member.unit_id], member.unit.clock
        post = self._post(shift, slot.starts_at, slot.busy_until)
        verdict = self._judge(nurse, slot, post, policy, clock, gives_up=gives_up)
        changes_hands = shift.holder_id not in {None, member.person_id} and not self._is_undo
        if changes_hands and (orientees := self.orientees_with(shift, slot)):
            verdict = verdict.plus(separation_findings(orientees))
        if picks := self.picks_lost(member, slot):
            verdict = verdict.plus(lost_picks(picks, clock))
        if not self.claimed_at:
            return verdict
        minimums = self._evidence.minimums[shift.unit_id]
        findings = [
            *(minimums.findings(shift, slot, in_return=gives_up) if changes_hands else ()),
            *oversight_findings(slot, policy, self.claimed_at),
        ]
        return verdict.plus(findings) if findings else verdict

    def picks_lost(self, member: Membership, slot: Slot) -> list[Slot]:
        """Return the picks that a nurse gives up by taking these hours in a swap of their own."""
        picks = self._evidence.bookings.picks.get(member.person_id) if self.claimed_at else None
        return picks_ruled_out(slot, picks, self.policies[member.unit_id]) if picks else []

    def orientees_with(self, shift: Shift, hours: Hours) -> list[str]:
        return paired_with(self._evidence.pairings, shift, hours, self.units[shift.unit_id])

    def clashes(self, member: Membership, shift: Shift, *, gives_up: Shift) -> bool:
        key = member.person_id, shift.starts_at, shift.busy_until  # most shifts are alike
        if key not in self._clashing_shift_ids:
            clashing = filter(shift.slot.clashes_with, self.nurse(member).shifts)
            self._clashing_shift_ids[key] = {slot.shift_id for slot in clashing}
        return not self._clashing_shift_ids[key] <= {gives_up.pk}

    def trading(
        self, member: Membership, own_shift: Shift, colleague: Membership, other_shift: Shift
    ) -> Verdict:
        own_verdict, other_verdict = self.judge_each_side(member, own_shift, colleague, other_shift)
        return combine_trade_verdicts(member, own_verdict, colleague, other_verdict)

    def judge_each_side(
        self, member: Membership, own_shift: Shift, colleague: Membership, other_shift: Shift
    ) -> tuple[Verdict, Verdict]:
        return (
            self.taking(member, other_shift, gives_up=own_shift),
            self.taking(colleague, own_shift, gives_up=other_shift),
        )

    def _post(self, shift: Shift, start: datetime, end: datetime) -> JobRequirements:
        key = shift.pk, start, end
        if key not in self._posts:
            requires = (*shift.requires, *self.qualifications_lost_without(shift, start, end))
            role, unit = shift.role, self.units[shift.unit_id]
            self._posts[key] = JobRequirements(
                role.name, tuple(role.covered_by), requires, unit.name, _is_open(shift)
            )
        return self._posts[key]

    def lacking(self, shift: Shift, hours: Hours) -> set[str]:
        """Return the qualifications that the unit lacks in these hours, apart from this shift."""
        needs = self.needs[shift.unit_id]
        return {need.qualification for need in needs if self._is_short_without(shift, need, hours)}

    def qualifications_lost_without(
        self, shift: Shift, start: datetime, end: datetime
    ) -> Iterator[str]:
        """Yield the qualifications that the unit would be short of without this shift's holder."""
        holder = self.members.get((shift.unit_id, shift.holder_id))
        for need in self.needs[shift.unit_id]:
            if not shift.holder_id or (holder and need.qualification not in holder.qualifications):
                continue  # known without a query
            if not holder and shift.holder_id not in self._evidence.qualified_people:
                continue
            is_qualified = shift.pk in self._evidence.qualified[shift.unit_id, need.qualification]
            if is_qualified and self._is_short_without(shift, need, Span(start, end)):
                yield need.qualification

    def _is_short_without(self, shift: Shift, need: Need, hours: Hours) -> bool:
        clock = self.units[shift.unit_id].clock
        qualified = self._evidence.qualified[shift.unit_id, need.qualification]
        others = [span for pk, span in qualified.items() if pk != shift.pk]
        today = clock.date_of(hours.starts_at)
        for day in (today + timedelta(days=offset) for offset in (-1, 0, 1)):
            shared = Span(*clock.period(day, need.start, need.end)).within(hours)
            if need.applies_on(day) and shared and lowest_headcount(others, *shared) < need.count:
                return True
        return False


def combine_trade_verdicts(
    member: Membership, own_verdict: Verdict, colleague: Membership, other_verdict: Verdict
) -> Verdict:
    """Combine both sides into one verdict, with `member`'s weekly hours and the total overtime."""
    overtime = own_verdict.added_overtime + other_verdict.added_overtime
    both = replace(own_verdict, findings=(), added_overtime=overtime)
    return both.plus(
        [*own_verdict.about(member.person.name), *other_verdict.about(colleague.person.name)]
    )


def _is_open(shift: Shift) -> bool:
    """Return whether nobody works a shift. Hours that were canceled may be put back."""
    return not shift.holder_id or bool(shift.cancelled_at)


def _qualified_needs(unit: Unit) -> list[Need]:
    return [Need.of(stored) for stored in unit.needs if stored["qualification"]]


def member_of(unit: Unit, person_id: int | None) -> Membership:
    members = unit.memberships.current().select_related("person", "role")
    if member := members.filter(person__in=filter(None, [person_id])).first():
        return member
    raise not_on_staff(unit)


def not_on_staff(unit: Unit) -> Refusal:
    return Refusal(Code.NOT_ON_STAFF, f"That person is not on {unit.name}'s staff.")


def judge_all_again(unit: Unit, claims: Sequence[Claim]) -> list[Verdict]:
    """Judge each pending claim separately, against the schedules as they are now."""
    if not claims:
        return []
    trades = [(claim.posting, claim.in_return) for claim in claims if claim.in_return]
    givers = {posting.giver_id for posting, _ in trades if posting.giver_id}
    members = members_or_guests(unit, {claim.taker_id for claim in claims} | givers)
    traded = [shift for posting, in_return in trades for shift in (posting.shift, in_return)]

    def party(person_id: int | None, *, may_be_guest: bool) -> Membership:
        member = members.get(person_id or 0)
        if not member or (member.is_guest and not may_be_guest):
            raise not_on_staff(unit)
        return member

    takers = [party(claim.taker_id, may_be_guest=True) for claim in claims]
    evidence = Evidence(list(members.values()), [*claims, *traded])

    def verdict_on(claim: Claim, taker: Membership) -> Verdict:
        shift = claim.posting.shift
        judge_of = partial(Judge, claimed_at=claim.made_at, moving=[shift], evidence=evidence)
        if claim.in_return is None:
            return judge_of([taker], [claim]).taking(taker, shift, claim)
        giver = party(claim.posting.giver_id, may_be_guest=False)
        trade_judge = judge_of([taker, giver], [shift, claim.in_return])
        return trade_judge.trading(taker, claim.in_return, giver, shift)

    return list(map(verdict_on, claims, takers))
