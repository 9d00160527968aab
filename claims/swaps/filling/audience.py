"""Who could take a posting, in the order that they should hear of it, and who should not yet."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from django.db.models import Max, OuterRef, QuerySet

from claims.roster.parts import still_ahead
from claims.roster.wishes import wishlists_of, wishlists_on
from claims.rules.facts import Slot
from claims.rules.filling import URGENT_WITHIN, Filling, Merit, Order
from claims.rules.fitness import holds
from claims.rules.verdict import Verdict
from claims.rules.wishes import Wish, Wishlists, date_wished_for
from claims.staff.events import Kind
from claims.staff.formats.local_time import Span
from claims.staff.merged import kept_ids
from claims.staff.models import Membership, MembershipQuerySet, Person, Unit
from claims.staff.texting import devices_of
from claims.swaps.filling.colleague import (
    CAPPED,
    HAS_A_HAND_UP,
    HAS_DECLINED,
    OFF_SICK,
    ON_LEAVE,
    QUIET_HOURS,
    UNAVAILABLE,
    Colleague,
)
from claims.swaps.guests import Guestbook, invited_to
from claims.swaps.judging import Judge
from claims.swaps.models import Claim, Hand, Offer, Posting, RecordLine
from claims.swaps.schedules import SLEEP_REACH, Commitments, next_awake
from notifications.channels.sms.optouts import stopped_among
from notifications.questions import was_dropped

CAP_PERIOD = timedelta(hours=24)
# Around a shift for which she called in sick, nobody is asked to work.
SICK_BEFORE, SICK_AFTER = timedelta(hours=24), timedelta(hours=12)


def colleagues(posting: Posting, unit: Unit, now: datetime) -> list[Colleague]:
    """Everyone whom it is offered to, best suited first."""
    return Audience(posting, unit, now).everyone()


class _Facts(NamedTuple):
    """What weighing needs to know of some people, loaded for all of them at once."""

    judge: Judge
    stopped: set[str]  # phones that have replied STOP
    devices: dict[int, list[str]]
    recent_offers: dict[int, list[datetime]]
    around_now: Commitments
    last_extra: dict[int, datetime]


class Audience:
    """Those whom one posting is offered to. Weighing is slow, so a caller may weigh a few."""

    def __init__(self, posting: Posting, unit: Unit, now: datetime) -> None:
        self.posting, self.unit, self.now = posting, unit, now
        self.filling = Filling.of(unit.filling)
        self._parties = list(filter(None, [posting.giver_id, posting.absent_id]))
        self.members = unit.memberships.current().exclude(person__in=self._parties)
        if posting.offered_to is not None:
            self.members = self.members.filter(person__in=posting.offered_to)
        self.lacking: list[str] = []  # known once someone has been weighed
        self.back_at = _off_sick(unit, now)
        self.twins = list(posting.group()) if posting.is_for_all_comers else [posting]
        # A part that comes back may have a new number, so its past is under the others.
        family = Posting.objects.with_its_rest(*self.twins).overlapping(posting)
        claims = Claim.objects.filter(posting__in=family).overlapping(posting)
        ended = list(claims.exclude(status=Claim.Status.HELD))
        self.gave_back = {claim.taker_id for claim in ended}
        self.answers = posting.answers()
        hands = posting.group_hands().could_win()
        self.hands = dict(hands.values_list("person", "status")) if self.answers else {}
        self._load_offers()
        if ended:
            numbers = {claim.posting_id for claim in ended}
            earlier = Offer.objects.filter(posting__in=numbers, message__tries__gt=0)
            self._offered_before.update(earlier.values_list("person", flat=True))
        # Wishes are matched to the hours still ahead, which are those that its offer names.
        self._hours = still_ahead(posting, now) if now < posting.ends_at else Span.of(posting)
        self._day = date_wished_for(self._hours, unit.clock)
        self.wishes = self._wishes_in(wishlists_on(unit, self._day, self._day))

    @property
    def open_twins(self) -> list[Posting]:
        return [one for one in self.twins if one.status_at(self.now) == Posting.Status.OPEN]

    def offer_to(self, person_id: int) -> Offer | None:
        return self._standing.get(person_id)

    def everyone(self) -> list[Colleague]:
        return self.weigh([*self.members.with_details(), *self._guests(invited_to(self.unit))])

    def among(self, person_ids: Collection[int]) -> list[Colleague]:
        own = list(self.members.filter(person__in=person_ids).with_details())
        if len(own) == len(person_ids):
            return self.weigh(own)
        return self.weigh(
            [*own, *self._guests(invited_to(self.unit).filter(person__in=person_ids))]
        )

    def weigh(self, members: Sequence[Membership]) -> list[Colleague]:
        """Runs the rules for each of them, and returns them best suited first."""
        if not members:
            return []
        facts = self._load_facts(members)
        self.lacking = sorted(facts.judge.lacking(self.posting.shift, self.posting))
        return sorted((self._colleague(one, facts) for one in members), key=lambda one: one.rank)

    def _load_facts(self, members: Sequence[Membership]) -> _Facts:
        people, now = [member.person for member in members], self.now
        ids = [person.pk for person in people]
        return _Facts(
            judge=Judge(members, [self.posting], claimed_at=now),
            stopped=stopped_among(person.phone for person in people),
            devices=devices_of(people),
            recent_offers=recent_offers(ids, now),
            around_now=Commitments(ids, now, now, reach=SLEEP_REACH),
            last_extra={}
            if self.filling.order == Order.COST
            else last_extra_shifts(self.unit, now),
        )

    def _colleague(self, member: Membership, facts: _Facts) -> Colleague:
        posting, clock, person_id = self.posting, self.unit.clock, member.person.pk
        verdict = facts.judge.taking(member, posting.shift, posting)
        if posting.wants_trade:
            verdict = verdict.for_trade
        why_not, reachable_at = self._why_not(member, verdict, facts)
        held = facts.judge.nurse(member).qualifications
        brings = tuple(one for one in self.lacking if holds(held, one, posting.ends_at, clock))
        merit = self._merit(member, verdict, facts, brings=len(brings))
        return Colleague(
            member=member,
            verdict=verdict,
            merit=merit,
            place=self.filling.rank(merit),
            basis=self.filling.basis(merit, clock),
            offer=self.offer_to(person_id),
            was_offered=person_id in self._offered_before,
            was_texted_before=person_id in self._texted,
            answer=self.answers.get(person_id, ""),
            hand=self.hands.get(person_id, ""),
            why_not=why_not,
            reachable_at=reachable_at,
            is_off_sick=person_id in self.back_at,
            wish=self.wishes.get(person_id, Wish.NONE),
            brings=brings,
        )

    def _merit(self, member: Membership, verdict: Verdict, facts: _Facts, *, brings: int) -> Merit:
        person = member.person
        # Offers of this very shift are left out, or being asked would cost her her place for it.
        other_offers = len(facts.recent_offers[person.pk]) - self._lately[person.pk]
        return Merit(
            person_id=person.pk,
            wants_it=self.wishes.get(person.pk) == Wish.EXTRA,
            overtime=verdict.added_overtime,
            employment=person.employment,
            recent_offers=max(other_offers, 0),
            that_week=verdict.week_before,
            level=verdict.level,
            brings=brings,
            is_guest=member.is_guest,
            hired_on=person.hired_on,
            last_extra=facts.last_extra.get(person.pk),
        )

    def _why_not(
        self, member: Membership, verdict: Verdict, facts: _Facts
    ) -> tuple[str, datetime | None]:
        """Why she cannot be texted now, and when she can, if waiting would help."""
        person = member.person
        no_way = "" if person.pk in facts.devices else _why_no_text(person, facts.stopped)
        why_not, reachable_at = self._why_never(person, verdict, no_way), None
        if not why_not:
            hers = facts.around_now.shifts_of(person.pk)
            why_not, reachable_at = self.not_yet(person, hers, facts.recent_offers[person.pk])
        if member.is_guest and why_not in {OFF_SICK, ON_LEAVE, UNAVAILABLE}:
            why_not = "Not available then."  # Only her own unit may know the reason.
        return why_not, reachable_at

    def _load_offers(self) -> None:
        """A twin's offer stands for this one, unless that twin had gone before this one opened."""
        posting, twins = self.posting, {one.pk: one for one in self.twins}
        opened_at = posting.reopened_at or posting.posted_at
        self._standing: dict[int, Offer] = {}
        self._offered_before: set[int] = set()
        self._texted: set[int] = set()
        self._lately: Counter[int] = Counter()
        for offer in (
            real_offers().filter(posting__in=twins).select_related("message").order_by("pk")
        ):
            its = twins[offer.posting_id]
            if offer.was_sent:
                self._texted.add(offer.person_id)
            was_on = its == posting or its.status == Posting.Status.OPEN
            was_on = was_on or bool(its.covered_at and its.covered_at >= opened_at)
            if not was_on or offer.opening != its.opening:
                if offer.message.tries:  # One that is still waiting will be dropped.
                    self._offered_before.add(offer.person_id)
            elif offer.incentive_amount >= posting.incentive_amount:
                self._standing[offer.person_id] = offer
                self._lately[offer.person_id] += (
                    not offer.urgent and offer.at > self.now - CAP_PERIOD
                )

    def _guests(self, invited: MembershipQuerySet) -> list[Membership]:
        """Only those of a role that could take it, since they may be hundreds."""
        if not (self.posting.is_widened(self.now) and self.unit.widens):
            return []
        role = self.posting.shift.role
        found = Guestbook(self.unit).of(invited.exclude(person__in=self._parties))
        guests = [one for one in found if one.role.name in [role.name, *role.covered_by]]
        ids = [one.person_id for one in guests]
        self.wishes |= self._wishes_in(wishlists_of(ids, self._day, self._day))
        homes = Unit.objects.filter(memberships__person__in=ids, memberships__left_at=None)
        for home in homes.distinct():
            self.back_at |= {pk: at for pk, at in _off_sick(home, self.now).items() if pk in ids}
        return guests

    def _wishes_in(self, wishlists: Wishlists) -> dict[int, Wish]:
        return {pk: hers.about(self._hours, self.unit.clock) for pk, hers in wishlists.items()}

    def _why_never(self, person: Person, verdict: Verdict, no_way: str) -> str:
        reasons = [
            (not verdict.allowed, verdict.reasons),
            (verdict.is_on_leave, ON_LEAVE),
            (self.wishes.get(person.pk) == Wish.CANNOT, UNAVAILABLE),
            (person.pk in self.gave_back, "Has claimed it once already."),
            (self.answers.get(person.pk) == RecordLine.What.DECLINED, HAS_DECLINED),
            (self.hands.get(person.pk) == Hand.Status.RAISED, HAS_A_HAND_UP),
            (bool(no_way), no_way),
            (not person.wants_offers, "Has muted offers."),
        ]
        return next((reason for applies, reason in reasons if applies), "")

    def not_yet(
        self, person: Person, her_shifts: Sequence[Slot], recent: Sequence[datetime]
    ) -> tuple[str, datetime]:
        """Why she cannot be asked now, and when she can."""
        posting, now = self.posting, self.now
        if person.pk in self.back_at:
            return OFF_SICK, self.back_at[person.pk]
        awake_at = next_awake(person, self.unit, now, her_shifts)
        if person.wake_for_urgent:
            awake_at = min(awake_at, max(posting.starts_at - URGENT_WITHIN, now))
        if awake_at > now:
            return QUIET_HOURS, awake_at
        if until := self.capped_until(person.daily_offer_cap, recent):
            return CAPPED, until
        return "", now

    def capped_until(self, cap: int, recent: Sequence[datetime]) -> datetime | None:
        if len(recent) < cap or self.posting.is_urgent(self.now):
            return None
        return min(recent[cap - 1] + CAP_PERIOD, self.posting.urgent_at)


def recent_offers(person_ids: Iterable[int], now: datetime) -> dict[int, list[datetime]]:
    """When each had the offers that count towards her daily cap, latest first."""
    recent = defaultdict(list)
    offers = offers_toward_cap(now).filter(person__in=person_ids)
    for person_id, at in offers.order_by("-at").values_list("person", "at"):
        recent[person_id].append(at)
    return recent


def _off_sick(unit: Unit, now: datetime) -> dict[int | None, datetime]:
    """When each sick nurse may be asked again. One who has her shift back was never sick."""
    calls = unit.postings.exclude(absent=None).filter(
        starts_at__lt=now + SICK_BEFORE, ends_at__gt=now - SICK_AFTER
    )
    return {
        absent: ends_at + SICK_AFTER
        for absent, holder, ends_at in calls.order_by("ends_at").values_list(
            "absent", "shift__holder", "ends_at"
        )
        if absent != holder
    }


def real_offers() -> QuerySet[Offer]:
    """Offers, less those whose texts were dropped before they went."""
    return Offer.objects.exclude(was_dropped(OuterRef("message")))


def offers_toward_cap(now: datetime) -> QuerySet[Offer]:
    return real_offers().filter(urgent=False, at__gt=now - CAP_PERIOD)


def _why_no_text(person: Person, stopped: set[str]) -> str:
    if person.locked_out_at:
        return "Locked out by the hospital's directory."
    if not person.phone:
        return "No phone on file."
    return "Replied STOP, so texts are off." if person.phone in stopped else ""


LOOKS_BACK = timedelta(days=366)


def last_extra_shifts(unit: Unit, now: datetime) -> dict[int, datetime]:
    """By person id: when she last won a shift here, or was given a vacancy. A trade is no extra."""
    won = Claim.objects.filter(
        posting__unit=unit,
        posting__ends_at__gt=now - LOOKS_BACK,
        status=Claim.Status.HELD,
        in_return=None,
    )
    given = unit.events.filter(kind=Kind.ASSIGNED, giver=None, at__gt=now - LOOKS_BACK)
    merged = kept_ids()
    times = [
        *won.values_list("taker").annotate(last=Max("made_at")),
        *given.values_list("taker").annotate(last=Max("at")),
    ]
    return {merged.get(pk) or pk: at for pk, at in sorted(times, key=lambda one: one[1]) if pk}
