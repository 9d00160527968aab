"""These queries find a nurse's own shifts, swaps and bids."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from django.db.models import Q, prefetch_related_objects

from claims.records.arrivals import Arrival, Arrivals
from claims.records.nurse.posting_status import ShiftStatuses, Standing, Stretch
from claims.records.nurse.visible_postings import ViewerClaims
from claims.roster.models import LONGEST_SHIFT, Shift, ShiftQuerySet
from claims.staff.events import Kind
from claims.staff.formats.local_time import Span, Work
from claims.staff.formats.money import show_incentive
from claims.staff.models import Event, Person
from claims.staff.viewer import Viewer
from claims.swaps.filling.incentives import Share, incentives_on
from claims.swaps.models import Bid, Claim, Posting, total

MAX_SHIFTS_LISTED = 120
MOVED_WITH_NO_CLAIM = [Kind.ASSIGNED, Kind.TRADE_RECORDED, Kind.RESTORED]


@dataclass(frozen=True)
class Origin:
    says: str
    note: str


@dataclass(frozen=True)
class OwnShift:
    shift: Shift
    postings_and_requests: list[tuple[Stretch, str]]  # each with its sentence
    origins: list[Origin]
    has_begun: bool
    incentive: str
    arrival: Arrival | None  # None once the shift is over

    @property
    def is_posted(self) -> bool:
        return any(stretch.standing == Standing.POSTED for stretch, _ in self.postings_and_requests)


def shifts_of_viewer(viewer: Viewer) -> ShiftQuerySet:
    """Return the viewer's shifts on every unit, even a unit that they cannot otherwise see."""
    return viewer.person.shifts.standing().select_related("unit", "role").order_by("starts_at")


def coming_shifts(
    viewer: Viewer, now: datetime, arrivals: Arrivals, *, has_postings: bool
) -> list[OwnShift]:
    coming = viewer.person.shifts.standing().filter(
        starts_at__gte=now - LONGEST_SHIFT, ends_at__gt=now
    )
    shifts = list(coming.select_related("role").order_by("starts_at")[:MAX_SHIFTS_LISTED])
    set_units(viewer, shifts)
    return own_shifts(viewer.person, shifts, now, arrivals, has_postings=has_postings)


def set_units(viewer: Viewer, shifts: list[Shift]) -> None:
    """Give each shift its unit. Only a unit that the viewer is not on costs a query."""
    for shift in shifts:
        if member := viewer.memberships.get(shift.unit_id):
            shift.unit = member.unit
    prefetch_related_objects(shifts, "unit")


def _incentive(shift: Shift, shares: list[Share]) -> str:
    won = total((share.portion for share in shares if Span.of(shift).covers(share)), shift)
    return show_incentive(won.label, won.amount, shift.unit.phone_region)


def own_shifts(
    person: Person,
    shifts: Sequence[Shift],
    now: datetime,
    arrivals: Arrivals | None = None,
    *,
    has_postings: bool = True,
) -> list[OwnShift]:
    arrivals = arrivals or Arrivals.of_person(person, now)
    swapped = shifts if has_postings else []
    statuses, origins = ShiftStatuses(swapped, now), _origins(person, swapped)
    incentives = incentives_on(shifts)
    return [
        OwnShift(
            shift,
            [
                (stretch, stretch.says(person.pk, shift.unit.clock, out_of=shift))
                for stretch in statuses.postings_and_requests_on(shift)
            ],
            origins.get(shift.pk, []),
            now >= shift.starts_at,
            _incentive(shift, incentives[shift.whole_id]),
            arrivals.at(shift) if now < shift.ends_at and not shift.cancelled_at else None,
        )
        for shift in shifts
    ]


class DecidedSwaps(NamedTuple):
    given_away: list[Shift]  # as they now are
    not_approved: list[Claim]  # claims and trades that were denied


def decided_swaps(viewer: Viewer, now: datetime) -> DecidedSwaps:
    """Return the upcoming shifts that the viewer gave away, or asked for and did not get."""
    person_id = viewer.person.pk
    as_party = Claim.objects.filter(
        Q(taker=person_id) | Q(posting__giver=person_id),
        posting__unit__in=[*viewer.memberships, *viewer.inviting_units],
        posting__ends_at__gt=now,
    )
    given, denied = [], []
    for pk, status, taker_id, shift_id in as_party.values_list(
        "pk", "status", "taker", "posting__shift"
    ):
        if status == Claim.Status.DENIED:
            denied.append(pk)
        elif status == Claim.Status.COMPLETED and taker_id != person_id:
            given.append(shift_id)
    return DecidedSwaps(
        _still_given_away(person_id, given, now) if given else [],
        _still_not_approved(person_id, denied, now) if denied else [],
    )


def waiting_claims(claims: ViewerClaims, coming: Sequence[OwnShift]) -> list[Claim]:
    """Return the requests that would give the viewer hours: their claims, and their trades."""
    own = [claim for claim in claims.live.values() if claim.status == Claim.Status.PENDING]
    requests = (stretch.request for shift in coming for stretch, _ in shift.postings_and_requests)
    trades = [claim for claim in requests if claim and claim.in_return_id]
    waiting = list(dict.fromkeys([*own, *trades]))
    prefetch_related_objects(waiting, "posting__unit", "posting__shift", "in_return")
    return waiting


def would_work(viewer: Viewer, claim: Claim) -> Work:
    """Return the hours that the viewer gets if this request is approved."""
    if claim.in_return and claim.taker_id != viewer.person.pk:
        return Work.of(claim.in_return, claim.in_return.workday)
    return Work.of(claim, claim.posting.shift.workday)


def standing_bids(viewer: Viewer, now: datetime) -> list[Bid]:
    if not any(unit.filling for unit in [*viewer.own_units, *viewer.inviting_units.values()]):
        return []
    bids = Bid.objects.active().filter(person=viewer.person.pk, posting__ends_at__gt=now)
    return list(
        bids.select_related("posting__unit", "posting__shift").order_by("posting__starts_at")
    )


def _still_given_away(person_id: int, shift_ids: list[int], now: datetime) -> list[Shift]:
    shifts = Shift.objects.standing().filter(pk__in=shift_ids, ends_at__gt=now)
    gone = shifts.exclude(holder=person_id)
    return list(gone.select_related("holder", "unit").order_by("starts_at"))


def _still_not_approved(person_id: int, claim_ids: list[int], now: datetime) -> list[Claim]:
    as_taker = Q(taker=person_id) & ~Q(posting__shift__holder=person_id)
    as_giver = Q(posting__giver=person_id, in_return__isnull=False)
    as_giver &= ~Q(in_return__holder=person_id)
    denied = Claim.objects.filter(as_taker | as_giver, pk__in=claim_ids, ends_at__gt=now)
    return list(denied.select_related("posting__unit", "in_return").order_by("starts_at", "pk"))


def _completed_claims_on(shift_ids: list[int]) -> list[Claim]:
    """Return the claims that moved these shifts, newest first."""
    completed = Claim.objects.filter(status=Claim.Status.COMPLETED).values_list("pk", flat=True)
    # Combined with OR, these two filters would read every claim that the hospital has ever had.
    either = completed.filter(posting__shift__in=shift_ids).union(
        completed.filter(in_return__in=shift_ids)
    )
    if not (ids := list(either)):
        return []
    claims = Claim.objects.filter(pk__in=ids).select_related("taker", "posting__giver")
    return list(claims.order_by("-made_at", "-pk"))


def _origins(person: Person, shifts: Sequence[Shift]) -> dict[int, list[Origin]]:
    """Return the claims that last moved each shift's hours, if they moved them to this person.

    The result is keyed by shift id.
    """
    found: dict[int, list[Origin]] = {shift.pk: [] for shift in shifts}
    claims = _completed_claims_on(list(found)) if shifts else []
    if not claims:
        return found
    moves = Event.objects.about_shifts(found).filter(kind__in=MOVED_WITH_NO_CLAIM)
    moved_at = {
        pk: event.at
        for event in moves.order_by("pk")
        for pk in (event.shift_ids if event.kind == Kind.TRADE_RECORDED else [event.shift_id])
    }
    for shift in shifts:
        accounted_for: list[Span] = []
        for claim in claims:
            is_in_return = claim.in_return_id == shift.pk
            if not is_in_return and claim.posting.shift_id != shift.pk:
                continue
            hours = Span.of(shift).within(shift if claim.in_return_id else claim)
            if not hours or hours.without(*accounted_for) != [hours]:
                continue
            accounted_for.append(hours)
            giver, taker = claim.posting.giver, claim.taker
            source, gainer = (taker, giver) if is_in_return else (giver, taker)
            has_moved_since = shift.pk in moved_at and moved_at[shift.pk] > claim.made_at
            if gainer == person != source and not has_moved_since:
                note = "" if is_in_return else _note_for(person, claim.posting)
                says = _describe_origin(source, shift, hours, by_trade=bool(claim.in_return_id))
                found[shift.pk].append(Origin(says, note))
    return found


def _note_for(person: Person, posting: Posting) -> str:
    """Return the posting's note for the unit's own staff, but not for a guest who picked it up."""
    is_readable = posting.note and posting.unit_id in Viewer.of(person).memberships
    return posting.note if is_readable else ""


def _describe_origin(source: Person | None, shift: Shift, hours: Span, *, by_trade: bool) -> str:
    part = "" if hours == Span.of(shift) else f" {shift.unit.clock.span(*hours)}"
    if by_trade:
        return f"Traded{part} with {source}"
    return f"Picked up{part}{f' from {source}' if source else ''}"
