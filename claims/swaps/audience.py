"""Who could take a posting, in the order that they should hear of it, and who should not yet."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from django.db.models import OuterRef, QuerySet

from claims.roster.parts import still_ahead
from claims.roster.wishes import wishlists_of, wishlists_on
from claims.rules.facts import Slot
from claims.rules.filling import URGENT_WITHIN, Filling, Merit, Order
from claims.rules.fitness import holds
from claims.rules.verdict import Verdict
from claims.rules.wishes import Wish, Wishlists, date_wished_for
from claims.staff.clockface import Span
from claims.staff.models import Membership, MembershipQuerySet, Person, Unit
from claims.staff.reach import devices_of
from claims.swaps.guests import Guestbook, invited_to
from claims.swaps.judging import Judge
from claims.swaps.models import Claim, Hand, Offer, Posting, RecordLine
from claims.swaps.schedules import SLEEP_REACH, Commitments, next_awake
from claims.swaps.turns import last_extra_shifts
from notifications.channels.sms.optouts import stopped_among
from notifications.questions import was_dropped

CAP_PERIOD = timedelta(hours=24)
# Around a shift for which she called in sick, nobody is asked to work.
SICK_BEFORE, SICK_AFTER = timedelta(hours=24), timedelta(hours=12)
QUIET_HOURS, OFF_SICK, ON_LEAVE = "Quiet hours.", "Called in sick.", "On leave that day."
CAPPED = "Has had enough offers for one day."
HAS_DECLINED, HAS_A_HAND_UP = "Has declined it.", "Has raised a hand."
DECLINED = RecordLine.What.DECLINED


@dataclass(frozen=True)
class Colleague:
    member: Membership
    verdict: Verdict
    merit: Merit
    place: tuple[Any, ...]  # in the unit's order; lowest first
    basis: str  # for that place
    offer: Offer | None  # of this posting or a twin, since it last opened
    was_offered: bool  # before it last opened
    was_texted_before: bool  # of an earlier opening, or a lower incentive
    answer: str  # the last that she gave, or that a call to her got
    hand: str  # the status of her bid while it could still win, whatever a call to her got
    why_not: str  # why she cannot be texted now, if so
    reachable_at: datetime | None  # None if no wait would help
    is_off_sick: bool
    wish: Wish
    brings: tuple[str, ...]  # qualifications that she holds, and the floor lacks then

    @property
    def person(self) -> Person:
        return self.member.person

    @property
    def phone(self) -> str | None:
        """Another unit's nurse is texted, and her number stays with her own unit."""
        return None if self.member.is_guest else self.person.phone

    @property
    def may_be_free(self) -> bool:
        has_said_no = self.wish == Wish.CANNOT or self.answer == DECLINED
        return not (self.is_off_sick or has_said_no or _is_on_leave(self.verdict))

    @property
    def has_hand_up(self) -> bool:
        return self.hand == Hand.Status.RAISED

    @property
    def has_answered(self) -> bool:
        """That is why she is not texted, so she is not being passed over."""
        return self.why_not in {HAS_DECLINED, HAS_A_HAND_UP}

    @property
    def was_asked(self) -> bool:
        sent = self.offer.message if self.offer else None
        return bool(self.answer or (sent and sent.tries and not sent.has_failed))

    @property
    def rank(self) -> tuple[object, ...]:
        """Her place, but last if there is no use in calling. A no moves no row under a thumb."""
        is_a_stranger = not (self.person.phone or self.person.uses_push)  # a float typed in once
        return self.is_off_sick, self.wish == Wish.CANNOT, is_a_stranger, self.place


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
            one.person for one in everyone if one.verdict.allowed and one.phone and one.may_be_free
        )
        waits = [at for one in everyone if (at := one.reachable_at) and at < posting.closes_at]
        return cls(next(to_phone, None), min(waits, default=None))


def is_urgent(posting: Posting, now: datetime) -> bool:
    return bool(posting.absent_id) or posting.starts_at - now <= URGENT_WITHIN


def colleagues(posting: Posting, unit: Unit, now: datetime) -> list[Colleague]:
    """Everyone whom it is offered to, best suited first."""
    return Audience(posting, unit, now).everyone()


def in_order(everyone: Iterable[Colleague]) -> list[Colleague]:
    """Those whom the rules allow, in the unit's order."""
    return sorted((one for one in everyone if one.verdict.allowed), key=lambda one: one.place)


class Audience:
    """Of one posting. Weighing someone runs the rules, so a caller may choose whom to weigh."""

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
        hands = posting.group_hands().exclude(status__in=[Hand.Status.WON, Hand.Status.DOWN])
        self.hands = dict(hands.values_list("person", "status")) if self.answers else {}
        self._load_offers()
        if ended:
            earlier = real_offers().filter(posting__in={claim.posting_id for claim in ended})
            self._offered_before.update(earlier.values_list("person", flat=True))
        # What is left of it, as its offer and its card have it.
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
        """Best suited first."""
        posting, now, clock = self.posting, self.now, self.unit.clock
        if not members:
            return []
        people = [member.person for member in members]
        judge = Judge(members, [posting], claimed_at=now)
        stopped, devices = stopped_among(one.phone for one in people), devices_of(people)
        recent = recent_offers([one.pk for one in people], now)
        around_now = Commitments([one.pk for one in people], now, now, reach=SLEEP_REACH)
        self.lacking = sorted(judge.lacking(posting.shift, posting))
        last_extra = {} if self.filling.order == Order.COST else last_extra_shifts(self.unit, now)

        def colleague(member: Membership) -> Colleague:
            person, held = member.person, judge.nurse(member).qualifications
            verdict = judge.taking(member, posting.shift, posting)
            if posting.wants_trade:
                verdict = verdict.for_trade
            no_way = "" if person.pk in devices else _why_no_text(person, stopped)
            why_not, reachable_at = self._never(person, verdict, no_way), None
            if not why_not:
                hers = around_now.shifts_of(person.pk)
                why_not, reachable_at = self.not_yet(person, hers, recent[person.pk])
            if member.is_guest and why_not in {OFF_SICK, ON_LEAVE}:
                why_not = "Not available then."  # why is for her own unit
            wish = self.wishes.get(person.pk, Wish.NONE)
            brings = tuple(one for one in self.lacking if holds(held, one, posting.ends_at, clock))
            merit = Merit(
                person_id=person.pk,
                wants_it=wish == Wish.EXTRA,
                overtime=verdict.added_overtime,
                employment=person.employment,
                # Or being asked for this very shift would cost her her place for it.
                recent_offers=max(len(recent[person.pk]) - self._lately[person.pk], 0),
                that_week=verdict.week_before,
                level=verdict.level,
                brings=len(brings),
                is_guest=member.is_guest,
                hired_on=person.hired_on,
                last_extra=last_extra.get(person.pk),
            )
            return Colleague(
                member=member,
                verdict=verdict,
                merit=merit,
                place=self.filling.rank(merit),
                basis=self.filling.basis(merit, clock),
                offer=self.offer_to(person.pk),
                was_offered=person.pk in self._offered_before,
                was_texted_before=person.pk in self._texted,
                answer=self.answers.get(person.pk, ""),
                hand=self.hands.get(person.pk, ""),
                why_not=why_not,
                reachable_at=reachable_at,
                is_off_sick=person.pk in self.back_at,
                wish=wish,
                brings=brings,
            )

        return sorted(map(colleague, members), key=lambda one: one.rank)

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
            if offer.message.tries and not offer.message.has_failed:
                self._texted.add(offer.person_id)
            was_on = its == posting or its.status == Posting.Status.OPEN
            was_on = was_on or bool(its.covered_at and its.covered_at >= opened_at)
            if not was_on or offer.opening != its.opening:
                self._offered_before.add(offer.person_id)
            elif offer.incentive_amount >= posting.incentive_amount:
                self._standing[offer.person_id] = offer
                self._lately[offer.person_id] += offer.at > self.now - CAP_PERIOD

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

    def _never(self, person: Person, verdict: Verdict, no_way: str) -> str:
        reasons = [
            (not verdict.allowed, verdict.reasons),
            (_is_on_leave(verdict), ON_LEAVE),
            (self.wishes.get(person.pk) == Wish.CANNOT, "Has said that they cannot work then."),
            (person.pk in self.gave_back, "Has claimed it once already."),
            (self.answers.get(person.pk) == DECLINED, HAS_DECLINED),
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
    if person.locked_out_at:
        return "Locked out by the hospital's directory."
    if not person.phone:
        return "No phone on file."
    return "Replied STOP, so texts are off." if person.phone in stopped else ""


def _is_on_leave(verdict: Verdict) -> bool:
    return any(one.rule == "leave" for one in verdict.findings)
