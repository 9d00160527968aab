"""Who could take a posting, in the order that they should hear of it, and who should not yet."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import OuterRef, QuerySet

from claims.rules.fitness import holds
from claims.rules.verdict import Verdict
from claims.staff.models import Membership, Person, Unit
from claims.swaps.judging import Judge
from claims.swaps.models import Claim, Offer, Posting
from claims.swaps.schedules import Commitments, next_awake
from notifications.channels.sms.optouts import stopped_among
from notifications.questions import was_dropped

URGENT_WITHIN = timedelta(hours=4)
CAP_PERIOD = timedelta(hours=24)
# Around a shift for which she called in sick, nobody is asked to work.
SICK_BEFORE, SICK_AFTER = timedelta(hours=24), timedelta(hours=12)


@dataclass(frozen=True)
class Colleague:
    member: Membership
    verdict: Verdict
    offer: Offer | None  # of this posting
    recent_offers: int
    why_not: str  # why she cannot be texted now, if so
    reachable_at: datetime | None  # None if no wait would help
    is_off_sick: bool
    brings: tuple[str, ...]  # qualifications that she holds, and the floor lacks then

    @property
    def person(self) -> Person:
        return self.member.person

    @property
    def rank(self) -> tuple[object, ...]:
        verdict = self.verdict
        return (
            self.is_off_sick,
            not self.person.phone,  # such as a float nurse who was once typed in
            -len(self.brings),
            verdict.needs_review,
            verdict.added_overtime,
            verdict.level,
            self.recent_offers,
            verdict.week_before,
            self.member.pk,
        )


def is_urgent(posting: Posting, now: datetime) -> bool:
    return bool(posting.absent_id) or posting.starts_at - now <= URGENT_WITHIN


def colleagues(posting: Posting, unit: Unit, now: datetime) -> list[Colleague]:
    """Everyone on the unit whom it is offered to, best suited first."""
    members = unit.memberships.current().select_related("person", "role")
    others = [
        member
        for member in members
        if posting.is_offered_to(member.person_id)
        and member.person_id not in (posting.giver_id, posting.absent_id)
    ]
    ids = [member.person_id for member in others]
    judge, around_now = Judge(others, [posting], claimed_at=now), Commitments(ids, now, now)
    stopped = stopped_among(member.person.phone for member in others)
    gave_back = set(
        posting.claims.exclude(status=Claim.Status.HELD).values_list("taker", flat=True)
    )
    offered = {offer.person_id: offer for offer in _real_offers().filter(posting=posting)}
    recent = recent_offers(ids, now)
    back_at = _off_sick(unit, now)
    lacking = sorted(judge.lacking(posting.shift, posting)) if others else []

    found = []
    for member in others:
        person, held = member.person, judge.nurses[member.pk].qualifications
        verdict = judge.taking(member, posting.shift, posting)
        if posting.wants_trade:
            verdict = verdict.for_trade
        why_not = _never(person, verdict, person.phone in stopped, person.pk in gave_back)
        reachable_at = None
        if not why_not and person.pk in back_at:
            why_not, reachable_at = "Called in sick.", back_at[person.pk]
        elif not why_not:
            awake_at = next_awake(person, unit, now, around_now.shifts_of(person.pk))
            why_not, reachable_at = _not_yet(posting, person, awake_at, recent[person.pk], now)
        found.append(
            Colleague(
                member=member,
                verdict=verdict,
                offer=offered.get(person.pk),
                recent_offers=len(recent[person.pk]),
                why_not=why_not,
                reachable_at=reachable_at,
                is_off_sick=person.pk in back_at,
                brings=tuple(
                    one for one in lacking if holds(held, one, posting.ends_at, unit.clock)
                ),
            )
        )
    return sorted(found, key=lambda colleague: colleague.rank)


def recent_offers(person_ids: list[int], now: datetime) -> dict[int, list[datetime]]:
    """When each had the offers that count towards her daily cap, latest first."""
    recent = defaultdict(list)
    offers = _real_offers().filter(person__in=person_ids, at__gt=now - CAP_PERIOD)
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


def _real_offers() -> QuerySet[Offer]:
    """One that was dropped before it went does not count."""
    return Offer.objects.exclude(was_dropped(OuterRef("message"))).select_related("message")


def _never(person: Person, verdict: Verdict, stopped: bool, gave_back: bool) -> str:
    reasons = [
        (not verdict.allowed, verdict.reasons),
        (any(one.rule == "leave" for one in verdict.findings), "On leave that day."),
        (gave_back, "Has claimed it once already."),
        (not person.phone, "No phone on file."),
        (stopped, "Replied STOP, so texts are off."),
        (not person.wants_offers, "Has muted offers."),
    ]
    return next((reason for applies, reason in reasons if applies), "")


def _not_yet(
    posting: Posting, person: Person, awake_at: datetime, recent: list[datetime], now: datetime
) -> tuple[str, datetime]:
    urgent_at = max(posting.starts_at - URGENT_WITHIN, now)
    if person.wake_for_urgent:
        awake_at = min(awake_at, urgent_at)
    if awake_at > now:
        return "Quiet hours.", awake_at
    if len(recent) >= person.daily_offer_cap and not is_urgent(posting, now):
        under_cap_at = recent[person.daily_offer_cap - 1] + CAP_PERIOD
        return "Has had enough offers for one day.", min(under_cap_at, urgent_at)
    return "", now
