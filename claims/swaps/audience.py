"""Who could take a posting, in the order that they should hear of it, and who should not yet."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from django.db.models import OuterRef, QuerySet

from claims.roster.parts import still_ahead
from claims.roster.wishes import wishlists_on
from claims.rules.facts import Slot
from claims.rules.fitness import holds
from claims.rules.verdict import Verdict
from claims.rules.wishes import Wish, date_wished_for
from claims.staff.models import Membership, Person, Unit
from claims.staff.reach import devices_of
from claims.swaps.judging import Judge
from claims.swaps.models import Claim, Offer, Posting
from claims.swaps.schedules import SLEEP_REACH, Commitments, next_awake
from notifications.channels.sms.optouts import stopped_among
from notifications.questions import was_dropped

URGENT_WITHIN = timedelta(hours=4)
CAP_PERIOD = timedelta(hours=24)
# Around a shift for which she called in sick, nobody is asked to work.
SICK_BEFORE, SICK_AFTER = timedelta(hours=24), timedelta(hours=12)
QUIET_HOURS, OFF_SICK = "Quiet hours.", "Called in sick."
CAPPED = "Has had enough offers for one day."


@dataclass(frozen=True)
class Colleague:
    member: Membership
    verdict: Verdict
    offer: Offer | None  # of this posting, since it last opened
    was_offered: bool  # ever
    recent_offers: int
    why_not: str  # why she cannot be texted now, if so
    reachable_at: datetime | None  # None if no wait would help
    is_off_sick: bool
    wish: Wish
    brings: tuple[str, ...]  # qualifications that she holds, and the floor lacks then

    @property
    def person(self) -> Person:
        return self.member.person

    @property
    def may_be_free(self) -> bool:
        return not (self.is_off_sick or self.wish == Wish.CANNOT or _is_on_leave(self.verdict))

    @property
    def rank(self) -> tuple[object, ...]:
        verdict = self.verdict
        return (
            self.is_off_sick,
            self.wish == Wish.CANNOT,
            not (self.person.phone or self.person.uses_push),  # such as a float nurse typed in once
            self.wish != Wish.EXTRA,
            -len(self.brings),
            verdict.needs_review,
            verdict.added_overtime,
            verdict.level,
            self.recent_offers,
            verdict.week_before,
            self.member.pk,
        )


class Silence(NamedTuple):
    """Nobody has been offered a posting, and nobody can be just now."""

    phone_first: Person | None
    texts_go_at: datetime | None

    @classmethod
    def among(cls, everyone: Sequence[Colleague], posting: Posting) -> "Silence | None":
        """`everyone` is best suited first."""
        if any(one.offer or not one.why_not for one in everyone):
            return None
        to_phone = (
            one.person
            for one in everyone
            if one.verdict.allowed and one.person.phone and one.may_be_free
        )
        waits = [at for one in everyone if (at := one.reachable_at) and at < posting.closes_at]
        return cls(next(to_phone, None), min(waits, default=None))


def is_urgent(posting: Posting, now: datetime) -> bool:
    return bool(posting.absent_id) or posting.starts_at - now <= URGENT_WITHIN


def colleagues(posting: Posting, unit: Unit, now: datetime) -> list[Colleague]:
    """Everyone on the unit whom it is offered to, best suited first."""
    audience = Audience(posting, unit, now)
    return audience.weigh(audience.members)


class Audience:
    """Of one posting. Weighing someone runs the rules, so a caller may choose whom to weigh."""

    def __init__(self, posting: Posting, unit: Unit, now: datetime) -> None:
        self.posting, self.unit, self.now = posting, unit, now
        parties = filter(None, [posting.giver_id, posting.absent_id])
        self.members = unit.memberships.current().exclude(person__in=parties)
        if posting.offered_to is not None:
            self.members = self.members.filter(person__in=posting.offered_to)
        self.lacking: list[str] = []  # known once someone has been weighed
        self.back_at = _off_sick(unit, now)
        ended = posting.claims.exclude(status=Claim.Status.HELD)
        self.gave_back = set(ended.values_list("taker", flat=True))
        offers = real_offers().filter(posting=posting).select_related("message").order_by("pk")
        self._offers = {offer.person_id: offer for offer in offers}
        # What is left of it, as its offer and its card have it.
        hours = still_ahead(posting, now) if now < posting.ends_at else posting
        day = date_wished_for(hours, unit.clock)
        wishlists = wishlists_on(unit, day, day)
        self.wishes = {pk: hers.about(hours, unit.clock) for pk, hers in wishlists.items()}

    def offer_to(self, person_id: int) -> Offer | None:
        offer = self._offers.get(person_id)
        return offer if offer and offer.opening == self.posting.opening else None

    def weigh(self, which: QuerySet[Membership]) -> list[Colleague]:
        """Best suited first."""
        posting, now = self.posting, self.now
        if not (members := list(which.select_related("person", "role"))):
            return []
        people = [member.person for member in members]
        judge = Judge(members, [posting], claimed_at=now)
        stopped, devices = stopped_among(one.phone for one in people), devices_of(people)
        recent = recent_offers([one.pk for one in people], now)
        around_now = Commitments([one.pk for one in people], now, now, reach=SLEEP_REACH)
        self.lacking = sorted(judge.lacking(posting.shift, posting))

        def colleague(member: Membership) -> Colleague:
            person, held = member.person, judge.nurses[member.pk].qualifications
            verdict = judge.taking(member, posting.shift, posting)
            if posting.wants_trade:
                verdict = verdict.for_trade
            no_way = "" if person.pk in devices else _why_no_text(person, stopped)
            wish, reachable_at = self.wishes.get(person.pk, Wish.NONE), None
            why_not = _never(person, verdict, wish, no_way, person.pk in self.gave_back)
            if not why_not:
                hers = around_now.shifts_of(person.pk)
                why_not, reachable_at = self.not_yet(person, hers, recent[person.pk])
            return Colleague(
                member=member,
                verdict=verdict,
                offer=self.offer_to(person.pk),
                was_offered=person.pk in self._offers,
                recent_offers=len(recent[person.pk]),
                why_not=why_not,
                reachable_at=reachable_at,
                is_off_sick=person.pk in self.back_at,
                wish=wish,
                brings=tuple(
                    one
                    for one in self.lacking
                    if holds(held, one, posting.ends_at, self.unit.clock)
                ),
            )

        return sorted(map(colleague, members), key=lambda one: one.rank)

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
        if len(recent) < cap or is_urgent(self.posting, self.now):
            return None
        return min(recent[cap - 1] + CAP_PERIOD, self.posting.starts_at - URGENT_WITHIN)


def recent_offers(person_ids: Iterable[int], now: datetime) -> dict[int, list[datetime]]:
    """When each had the offers that count towards her daily cap, latest first."""
    recent = defaultdict(list)
    offers = real_offers().filter(person__in=person_ids, at__gt=now - CAP_PERIOD)
    for person_id, at in offers.order_by("-at").values_list("person", "at"):
        recent[person_id].append(at)
    return recent


def _off_sick(unit: Unit, now: datetime) -> dict[int | None, datetime]:
    """By person id, until when. A sick call was a mistake if she has the shift again."""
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
    """One that was dropped before it went does not count."""
    return Offer.objects.exclude(was_dropped(OuterRef("message")))


def _why_no_text(person: Person, stopped: set[str]) -> str:
    if not person.phone:
        return "No phone on file."
    return "Replied STOP, so texts are off." if person.phone in stopped else ""


def _is_on_leave(verdict: Verdict) -> bool:
    return any(one.rule == "leave" for one in verdict.findings)


def _never(person: Person, verdict: Verdict, wish: Wish, no_way: str, gave_back: bool) -> str:
    reasons = [
        (not verdict.allowed, verdict.reasons),
        (_is_on_leave(verdict), "On leave that day."),
        (wish == Wish.CANNOT, "Has said that they cannot work then."),
        (gave_back, "Has claimed it once already."),
        (bool(no_way), no_way),
        (not person.wants_offers, "Has muted offers."),
    ]
    return next((reason for applies, reason in reasons if applies), "")
