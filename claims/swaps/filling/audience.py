"""This module works out who could take a posting, in what order to ask, and who must wait."""

from collections.abc import Collection, Iterable, Sequence
from datetime import datetime, timedelta
from functools import cached_property
from typing import NamedTuple

from claims.roster.parts import remaining_or_all
from claims.roster.wishes import wishlists_for_offers
from claims.rules.facts import Slot
from claims.rules.filling import URGENT_WITHIN, CallOrderFacts, Filling, Order
from claims.rules.fitness import has_qualification, replaces
from claims.rules.policy import Level
from claims.rules.verdict import Verdict
from claims.rules.wishes import Wish, date_wished_for
from claims.staff.employment import UsualShift
from claims.staff.formats.local_time import Span
from claims.staff.models import Membership, MembershipQuerySet, Person, Unit
from claims.staff.texting import devices_of
from claims.staff.unreachable import why_no_text
from claims.swaps.filling.colleague import (
    CAPPED,
    HAS_BID,
    HAS_DECLINED,
    OFF_SICK,
    ON_LEAVE,
    QUIET_HOURS,
    UNAVAILABLE,
    Colleague,
)
from claims.swaps.filling.past_offers import PastOffers
from claims.swaps.filling.recent import CAP_PERIOD, last_extra_shifts, off_sick, recent_offers
from claims.swaps.filling.typed_in import typed_in_floats
from claims.swaps.guests import GuestMemberships, invited_to
from claims.swaps.judging import Judge
from claims.swaps.models import Bid, Claim, Posting, RecordLine
from claims.swaps.schedules import next_awake, work_around
from notifications.channels.sms.optouts import stopped_among

# Whoever is on call for an open shift that starts this soon is texted at any hour.
WAKES_ON_CALL_WITHIN = timedelta(hours=48)


def colleagues(posting: Posting, unit: Unit, now: datetime) -> list[Colleague]:
    """Return everyone to whom a posting is offered, best suited first."""
    return Audience(posting, unit, now).everyone()


class _Facts(NamedTuple):
    """These facts decide whether people can be asked, and are loaded for a whole batch at once."""

    judge: Judge
    stopped: set[str]  # phones that have replied STOP
    devices: dict[int, list[str]]
    around_now: dict[int, list[Span]]
    wishes: dict[int, Wish]


class Audience:
    """An audience is the people to whom one posting is offered.

    Running the rules for a person is slow, so a caller may evaluate just a few with `weigh`.
    """

    def __init__(self, posting: Posting, unit: Unit, now: datetime) -> None:
        self.posting, self.unit, self.now = posting, unit, now
        self.filling = Filling.of(unit.filling)
        self._parties = list(filter(None, [posting.giver_id, posting.absent_id]))
        self._staff = unit.memberships.current().exclude(person__in=self._parties)
        self.answers = posting.answers()
        if posting.offered_to is not None:
            self._staff = self._staff.filter(person__in=posting.offered_to)
        self.lacking: list[str] = []  # qualifications that the unit lacks; set by `weigh`
        self.back_at = off_sick(unit, now)
        self.twins = list(posting.group()) if posting.is_public_vacancy else [posting]
        # A part that is given back may get a new number, so its history is under earlier numbers.
        family = Posting.objects.in_families_of(*self.twins).overlapping(posting)
        claims = Claim.objects.filter(posting__in=family).overlapping(posting)
        ended = list(claims.exclude(status=Claim.Status.COMPLETED))
        self.earlier_takers = {claim.taker_id for claim in ended}
        self._earlier_numbers = {claim.posting_id for claim in ended}
        self.bids: dict[int, str] = {}
        if self.answers:
            self.bids = dict(posting.group_bids().could_win().values_list("person", "status"))
        # Wishes are matched to the hours still ahead, because the offer names only those hours.
        self._hours = remaining_or_all(posting, now)
        self._day = date_wished_for(self._hours, unit.clock, posting.shift.workday)
        self._wishes: dict[int, Wish] = {}

    @cached_property
    def members(self) -> MembershipQuerySet:
        """A float has no turn, but one who bids must be among those who could win."""
        if self.posting.offered_to is not None:
            return self._staff
        floats = typed_in_floats(self.unit).exclude(person__in=list(self.answers))
        return self._staff.exclude(person__in=floats)

    @cached_property
    def offers(self) -> PastOffers:
        return PastOffers(self.posting, self.twins, self._earlier_numbers, self.now)

    @cached_property
    def _last_extra(self) -> dict[int, datetime]:
        return {} if self.filling.order == Order.COST else last_extra_shifts(self.unit, self.now)

    @property
    def open_twins(self) -> list[Posting]:
        return [twin for twin in self.twins if twin.status_at(self.now) == Posting.Status.OPEN]

    def everyone(self) -> list[Colleague]:
        weighed = self.weigh([*self.members.with_details(), *self._guests(invited_to(self.unit))])
        return list(filter(self._has_a_turn, weighed))

    def _has_a_turn(self, colleague: Colleague) -> bool:
        """Someone who does not take shifts is listed only if asked by name, on call or bidding."""
        is_involved = self.posting.offered_to or colleague.on_call or colleague.answer
        return colleague.member.takes_shifts or bool(is_involved)

    def members_among(self, person_ids: Collection[int]) -> list[Membership]:
        own = list(self._staff.filter(person__in=person_ids).with_details())
        if len(own) == len(person_ids):
            return own
        return [*own, *self._guests(invited_to(self.unit).filter(person__in=person_ids))]

    def why_not_send(self, member: Membership) -> tuple[str, datetime | None]:
        """Check a queued offer again. The daily cap is left out, since it counts this offer."""
        facts = self._load_facts([member])
        verdict = self._verdict(member, facts)
        is_on_call = bool(self._on_call_shift(member, verdict, facts))
        return self._why_not(member, verdict, facts, (), is_on_call=is_on_call)

    def weigh(self, members: Sequence[Membership]) -> list[Colleague]:
        """Run the rules for each member, and return them as colleagues, best suited first."""
        if not members:
            return []
        facts = self._load_facts(members)
        recent = recent_offers([member.person_id for member in members], self.now)
        self.lacking = sorted(facts.judge.lacking(self.posting.shift, self.posting))
        return sorted(
            (self._colleague(member, facts, recent[member.person_id]) for member in members),
            key=lambda colleague: colleague.rank,
        )

    def _load_facts(self, members: Sequence[Membership]) -> _Facts:
        people, now = [member.person for member in members], self.now
        ids = [person.pk for person in people]
        return _Facts(
            judge=Judge(members, [self.posting], claimed_at=now),
            stopped=stopped_among(person.phone for person in people),
            devices=devices_of(people),
            around_now=work_around(ids, now),
            wishes=self.wishes_of(ids),
        )

    def _verdict(self, member: Membership, facts: _Facts) -> Verdict:
        verdict = facts.judge.taking(member, self.posting.shift, self.posting)
        return verdict.for_trade if self.posting.wants_trade else verdict

    def _colleague(
        self, member: Membership, facts: _Facts, recent: Sequence[datetime]
    ) -> Colleague:
        posting, clock, person_id = self.posting, self.unit.clock, member.person.pk
        verdict = self._verdict(member, facts)
        on_call = self._on_call_shift(member, verdict, facts)
        why_not, reachable_at = self._why_not(
            member, verdict, facts, recent, is_on_call=bool(on_call)
        )
        qualifications = facts.judge.nurse(member).qualifications
        brings = tuple(
            name
            for name in self.lacking
            if has_qualification(qualifications, name, posting.ends_at, clock)
        )
        wish = facts.wishes[person_id]
        order_facts = self._order_facts(
            member, verdict, wish, offers=len(recent), brings=len(brings), is_on_call=bool(on_call)
        )
        return Colleague(
            member=member,
            verdict=verdict,
            place=self.filling.rank(order_facts),
            basis=self.filling.basis(order_facts, clock),
            offer=self.offers.standing.get(person_id),
            was_offered=person_id in self.offers.outdated,
            was_texted_before=person_id in self.offers.texted,
            answer=self.answers.get(person_id, ""),
            bid_status=self.bids.get(person_id, ""),
            why_not=why_not,
            reachable_at=reachable_at,
            is_off_sick=person_id in self.back_at,
            wish=wish,
            brings=brings,
            on_call=on_call,
        )

    def _on_call_shift(self, member: Membership, verdict: Verdict, facts: _Facts) -> Slot | None:
        """Return the member's on-call shift, if they could be called in for this open shift."""
        posting, unit = self.posting, self.unit
        is_out = verdict.is_on_leave or member.person_id in self.back_at
        is_unfit = any(
            finding.level == Level.NOT_ALLOWED and finding.rules_out_parts
            for finding in verdict.findings
        )
        if posting.giver_id or is_out or is_unfit:
            return None
        work = posting.shift.slot.part(*self._hours)
        on_call = (
            slot
            for slot in facts.judge.nurse(member).shifts
            if replaces(work, slot, unit.name) and self._hours.overlaps_beyond(unit.handover, slot)
        )
        return next(on_call, None)

    def other_shift(self, usual_shift: str) -> str:
        """Return a nurse's usual shift if these hours are not in it, and otherwise ""."""
        hour = self.unit.clock.local(self._hours.middle).hour
        return "" if not usual_shift or UsualShift(usual_shift).includes(hour) else usual_shift

    def _order_facts(
        self,
        member: Membership,
        verdict: Verdict,
        wish: Wish,
        *,
        offers: int,
        brings: int,
        is_on_call: bool,
    ) -> CallOrderFacts:
        person = member.person
        # Offers of this shift are left out, or being asked would lower the nurse's place for it.
        other_offers = offers - self.offers.toward_cap[person.pk]
        return CallOrderFacts(
            person_id=person.pk,
            wants_extra=wish == Wish.EXTRA,
            overtime=verdict.added_overtime,
            employment=person.employment,
            recent_offers=max(other_offers, 0),
            that_week=verdict.week_before,
            level=verdict.level,
            brings=brings,
            is_guest=member.is_guest,
            hired_on=person.hired_on,
            last_extra=self._last_extra.get(person.pk),
            is_on_call=is_on_call,
            other_shift=self.other_shift(member.usual_shift),
        )

    def _why_not(
        self,
        member: Membership,
        verdict: Verdict,
        facts: _Facts,
        recent: Sequence[datetime],
        *,
        is_on_call: bool,
    ) -> tuple[str, datetime | None]:
        """Return why a member cannot be texted now, and when they can be, if waiting would help."""
        person = member.person
        why_not = self._why_ruled_out(person, verdict, facts, is_on_call=is_on_call)
        reachable_at = None
        if not why_not and is_on_call and self.posting.starts_at - self.now <= WAKES_ON_CALL_WITHIN:
            return "", self.now
        if not why_not:
            shifts = facts.around_now[person.pk]
            why_not, reachable_at = self.why_not_now(person, shifts, recent)
        if member.is_guest and why_not in {OFF_SICK, ON_LEAVE, UNAVAILABLE}:
            why_not = "Not available then."  # Only the guest's own unit may know the reason.
        return why_not, reachable_at

    def _guests(self, invited: MembershipQuerySet) -> list[Membership]:
        """Return only the guests whose role could take the shift, since there may be hundreds."""
        if not (self.posting.is_widened(self.now) and self.unit.widens):
            return []
        role = self.posting.shift.role
        found = GuestMemberships(self.unit).of(invited.exclude(person__in=self._parties))
        guests = [guest for guest in found if guest.role.name in [role.name, *role.covered_by]]
        ids = [guest.person_id for guest in guests]
        homes = Unit.objects.filter(memberships__person__in=ids, memberships__left_at=None)
        for home in homes.distinct():
            self.back_at |= {pk: at for pk, at in off_sick(home, self.now).items() if pk in ids}
        return guests

    def wishes_of(self, people: Iterable[int]) -> dict[int, Wish]:
        """Return what people said about these hours, by person id. Each is read only once."""
        if unread := [pk for pk in people if pk not in self._wishes]:
            self._wishes |= dict.fromkeys(unread, Wish.NONE) | {
                pk: wishlist.about(self._hours, self.unit.clock, self.posting.shift.workday)
                for pk, wishlist in wishlists_for_offers(unread, self._day, self._day).items()
            }
        return self._wishes

    def _why_ruled_out(
        self, person: Person, verdict: Verdict, facts: _Facts, *, is_on_call: bool
    ) -> str:
        why_unreachable = "" if person.pk in facts.devices else why_no_text(person, facts.stopped)
        reasons = [
            (not verdict.allowed, verdict.reasons),
            (verdict.is_on_leave, ON_LEAVE),
            (facts.wishes[person.pk] == Wish.CANNOT and not is_on_call, UNAVAILABLE),
            (person.pk in self.earlier_takers, "Already claimed it once."),
            (self.answers.get(person.pk) == RecordLine.What.DECLINED, HAS_DECLINED),
            (self.bids.get(person.pk) == Bid.Status.RAISED, HAS_BID),
            (bool(why_unreachable), why_unreachable),
            (not person.wants_offers and not is_on_call, "Turned off offers."),
        ]
        return next((reason for applies, reason in reasons if applies), "")

    def why_not_now(
        self, person: Person, shifts: Sequence[Span], recent: Sequence[datetime]
    ) -> tuple[str, datetime]:
        """Return why a person cannot be asked now, if there is a reason, and when they can be."""
        posting, now = self.posting, self.now
        if person.pk in self.back_at:
            return OFF_SICK, self.back_at[person.pk]
        awake_at = next_awake(person, self.unit, now, shifts)
        if person.wake_for_urgent:
            awake_at = min(awake_at, max(posting.starts_at - URGENT_WITHIN, now))
        if awake_at > now:
            return QUIET_HOURS, awake_at
        if until := self.capped_until(person.daily_offer_cap, recent):
            return CAPPED, until
        return "", now

    def capped_until(self, cap: int, recent: Sequence[datetime]) -> datetime | None:
        if len(recent) < cap or self.posting.goes_to_everyone(self.now):
            return None
        return min(recent[cap - 1] + CAP_PERIOD, self.posting.urgent_at)
