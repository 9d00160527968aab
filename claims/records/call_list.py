"""This module builds the call list and the other parts of a shift's page for charge nurses."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from claims.records.arrivals import CallOffNow
from claims.roster.models import Shift
from claims.roster.parts import parts_of, remaining_hours
from claims.rules.filling import Filling
from claims.rules.verdict import Verdict
from claims.rules.wishes import Wish
from claims.staff.formats.local_time import Hours, Span
from claims.staff.formats.money import show_incentive
from claims.staff.models import Person, Unit
from claims.staff.qualifications import qualifications_of
from claims.staff.unreachable import can_reach_any
from claims.swaps.filling.audience import colleagues
from claims.swaps.filling.colleague import Colleague, Silence, in_order
from claims.swaps.filling.incentives import incentive_of_holder
from claims.swaps.filling.offers import wave_timer
from claims.swaps.filling.sent_home import sent_home_during
from claims.swaps.judging import Judge, judge_all_again
from claims.swaps.models import CallOff, Claim, Posting, RecordLine
from claims.swaps.orientees import orientees_with
from claims.swaps.workdays import rest_of_day
from notifications.carrier.flow import blockage
from notifications.queue.timers import is_due

CALLS_SHOWN = 8
MAY_STILL_BE_SICK = timedelta(days=2)
STILL_IN_THE_BUILDING = timedelta(minutes=30)


@dataclass(frozen=True)
class Request:
    """A request is a pending claim, judged against the schedules as they are now."""

    claim: Claim
    verdict: Verdict
    call_offs: list[CallOff]  # those of its parties that are waiting on this unit

    @classmethod
    def all_of(
        cls, unit: Unit, claims: list[Claim], call_offs: list[CallOffNow]
    ) -> list["Request"]:
        waiting = [call_off.request for call_off in call_offs]
        return [
            cls(claim, verdict, [sent for sent in waiting if sent.person_id in claim.parties])
            for claim, verdict in zip(claims, judge_all_again(unit, claims), strict=True)
        ]

    @property
    def shown(self) -> list[str]:
        return self.verdict.flagged_for


@dataclass(frozen=True)
class StayOver:
    person: Person
    hours: Span
    verdict: Verdict
    wish: Wish


def tools_for(shift: Shift, now: datetime) -> dict[str, object]:
    """Return the template context for the charge nurse's part of a shift's page."""
    postings = shift.postings.with_details()
    posting = (
        postings.claimable(now).order_by("starts_at").first() or postings.order_by("pk").last()
    )
    waiting = Claim.objects.pending().involving(shift).filter(lapses_at__gt=now)
    claims = list(waiting.with_details().order_by("starts_at"))
    call_offs = CallOffNow.waiting_on([shift.unit_id], now) if claims else []
    vacancy = postings.filter(giver=None).order_by("pk").last()
    rest = rest_of_day(shift, now)
    is_ahead = shift.holder_id and not shift.cancelled_at and now < shift.ends_at
    tools: dict[str, object] = {
        "seen": shift.state,
        "has_begun": now > shift.starts_at,
        "qualifications": qualifications_of(shift.unit),
        "absentees_next": _next_shift_of_absentee(posting, now),
        "orientees": orientees_with(shift, remaining_hours(shift, now)) if is_ahead else [],
        "can_tell_holder": shift.holder and can_reach_any([shift.holder]),
        "rest_of_workday": rest.same_workday,
        "same_day_shifts": rest.separate_on(shift.unit_id),
        "record_number": vacancy.number if vacancy else None,
        "approvals": Request.all_of(shift.unit, claims, call_offs),
    }
    won, region = incentive_of_holder(shift), shift.unit.phone_region
    tools["holders_incentive"] = show_incentive(won.label, won.amount, region)
    if posting and posting.status_at(now) == Posting.Status.WITHDRAWN and not shift.holder_id:
        tools["withdrawn_incentive"] = show_incentive(
            posting.incentive_label, posting.incentive_amount, region
        )
    if posting and posting.status_at(now) == Posting.Status.OPEN:
        tools |= _call_list(posting, shift.unit, now) | _ways_to_fill(posting, shift.unit, now)
    elif posting:
        tools["offers"] = posting.offers.select_related("person", "message").order_by("pk")
    return tools


def _call_list(posting: Posting, unit: Unit, now: datetime) -> dict[str, object]:
    """Return whom to phone about an open posting, and how far its texts have progressed."""
    everyone = colleagues(posting, unit, now)
    able = [colleague for colleague in everyone if colleague.verdict.allowed]
    on_call = [colleague for colleague in everyone if colleague.on_call]
    named_first = {colleague.person for colleague in on_call}
    sent_home = [
        away for away in sent_home_during(posting, unit, now) if away.person not in named_first
    ]
    named_first |= {away.person for away in sent_home}
    in_turn = [colleague for colleague in able if not colleague.on_call]
    unable = [
        colleague
        for colleague in everyone
        if not colleague.verdict.allowed and colleague.person not in named_first
    ]
    return {
        "calling_for": posting,
        "blockage": blockage(now),
        "bids": in_order(colleague for colleague in everyone if colleague.has_active_bid),
        "sent_home": sent_home,
        "on_call": on_call,
        "silence": Silence.among(everyone, posting),
        "texted_before": any(colleague.was_texted_before for colleague in able),
        "texted": sum(colleague.was_texted for colleague in able),
        "offers_are_due": _offers_are_due(posting, able, now),
        "able": len(able),
        "first_calls": in_turn[:CALLS_SHOWN],
        "later_calls": in_turn[CALLS_SHOWN:],
        "has_called_on": any(
            colleague.answer in RecordLine.CALLS for colleague in in_turn[CALLS_SHOWN - 1 :]
        ),
        "unable": unable,
        "stay_overs": _stay_overs(posting, unable, now),
    }


def _ways_to_fill(posting: Posting, unit: Unit, now: datetime) -> dict[str, object]:
    """Return the context for twins, bids, the call log, incentives and the pool.

    Each depends on what the unit has turned on.
    """
    filling = Filling.of(unit.filling)
    return {
        "open_twins": posting.group().claimable(now).count(),
        "phase": posting.phase_at(now),
        "calls": RecordLine.CALLS if filling.has_call_order and not posting.giver_id else (),
        "incentive": show_incentive(
            posting.incentive_label, posting.incentive_amount, unit.phone_region
        ),
        "may_add_incentive": filling.incentives and posting.is_public_vacancy,
        "may_widen": unit.widens and posting.is_public_vacancy,
        "is_widened": posting.is_widened(now),
    }


def _offers_are_due(posting: Posting, able: list[Colleague], now: datetime) -> bool:
    """Return whether offers are about to be texted.

    The page that follows a sick call or a raised incentive can load before the worker sends the
    wave.
    """
    is_new_wave = posting.wave == 1 or (
        not any(colleague.offer for colleague in able) and is_due(wave_timer(posting, now))
    )
    return any(
        colleague.offer.message.status == "queued" if colleague.offer else is_new_wave
        for colleague in able
        if not colleague.why_not
    )


def _next_shift_of_absentee(posting: Posting | None, now: datetime) -> Shift | None:
    """Return the absent nurse's next shift, if it is soon.

    Whoever takes a sick call should ask about the following days.
    """
    if not posting or not posting.absent_id:
        return None
    soon = posting.unit.shifts.during(
        max(now, posting.ends_at), posting.ends_at + MAY_STILL_BE_SICK
    )
    return soon.filter(holder=posting.absent_id).order_by("starts_at").first()


def _stay_overs(posting: Posting, unable: list[Colleague], now: datetime) -> list[StayOver]:
    """Return the people whose shift ends as the posting starts, with the most each could work."""
    going_home = posting.unit.shifts.during(
        posting.starts_at - timedelta.resolution, posting.starts_at
    )
    holders = (
        going_home.on_the_floor()
        .filter(busy_until__lte=posting.starts_at, ends_at__gt=now - STILL_IN_THE_BUILDING)
        .values_list("holder", flat=True)
    )
    members = [
        colleague.member
        for colleague in unable
        if colleague.person.pk in holders and not colleague.member.is_guest
    ]
    judge = Judge(members, [posting], claimed_at=None)
    first_hours, _ = parts_of(posting.shift, posting, now)
    found, wishes = [], {colleague.person.pk: colleague.wish for colleague in unable}
    for member in members:
        for hours in reversed(first_hours):
            if (verdict := judge.taking(member, posting.shift, hours)).allowed:
                found.append(StayOver(member.person, hours, verdict, wishes[member.person_id]))
                break
    return sorted(
        found,
        key=lambda stay_over: (
            stay_over.wish == Wish.CANNOT,
            stay_over.verdict.added_overtime,
            stay_over.verdict.week_before,
        ),
    )


def verdicts_on(shift: Shift, hours: Hours) -> dict[int, Verdict]:
    """Return what the rules would say if a charge nurse gave each member these hours.

    The result is keyed by person id.
    """
    members = list(shift.unit.memberships.current().select_related("role"))
    judge = Judge(members, [hours], claimed_at=None, moving=[shift])
    return {member.person_id: judge.taking(member, shift, hours) for member in members}
