"""One nurse's shifts, with how she came by them and what she has given away."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Q

from claims.records.whereabouts import Standing, Stretch, Whereabouts
from claims.roster.models import Shift, ShiftQuerySet
from claims.staff.clockface import Span
from claims.staff.events import Kind
from claims.staff.models import Event, Person
from claims.staff.money import show_incentive
from claims.staff.viewer import Viewer
from claims.swaps.earnings import incentives_on
from claims.swaps.models import Away, Claim, ClaimQuerySet, Hand

MOVED_WITH_NO_CLAIM = [Kind.ASSIGNED, Kind.TRADE_RECORDED, Kind.RESTORED]


@dataclass(frozen=True)
class Origin:
    says: str
    note: str


@dataclass(frozen=True)
class OwnShift:
    shift: Shift
    afoot: list[tuple[Stretch, str]]  # each with its sentence
    origins: list[Origin]
    has_begun: bool
    incentives: list[str]

    @property
    def is_posted(self) -> bool:
        return any(one.standing == Standing.POSTED for one, _ in self.afoot)


def her_shifts(viewer: Viewer) -> ShiftQuerySet:
    """On any unit, even one of which she sees nothing else."""
    return viewer.person.shifts.standing().select_related("unit", "role").order_by("starts_at")


def own_shifts(person: Person, shifts: Sequence[Shift], now: datetime) -> list[OwnShift]:
    whereabouts, origins = Whereabouts(shifts, now), _origins(person, shifts)
    incentives = incentives_on(shifts)
    return [
        OwnShift(
            shift,
            [
                (one, one.says(person.pk, shift.unit.clock, out_of=shift))
                for one in whereabouts.afoot_with(shift)
            ],
            origins[shift.pk],
            now >= shift.starts_at,
            [
                show_incentive(one.label, one.amount, shift.unit.phone_region)
                for one in incentives[shift.whole_id]
                if one.person_id == person.pk and Span.of(one).within(shift)
            ],
        )
        for shift in shifts
    ]


def given_away(viewer: Viewer, now: datetime) -> list[Shift]:
    """Those that she posted and someone took, as they now are."""
    taken = _claims_to_come(viewer, now).filter(
        status=Claim.Status.HELD, posting__giver=viewer.person
    )
    shifts = Shift.objects.standing().filter(pk__in=taken.values("posting__shift"), ends_at__gt=now)
    others = shifts.exclude(holder=viewer.person).select_related("holder", "unit")
    return list(others.order_by("starts_at"))


def not_approved(viewer: Viewer, now: datetime) -> list[Claim]:
    """Her claims and trades that were denied, while they are to come and she has not got them."""
    person = viewer.person
    as_taker = Q(taker=person) & ~Q(posting__shift__holder=person)
    as_giver = Q(posting__giver=person, in_return__isnull=False) & ~Q(in_return__holder=person)
    denied = _claims_to_come(viewer, now).filter(
        as_taker | as_giver, status=Claim.Status.DENIED, ends_at__gt=now
    )
    return list(denied.select_related("posting__unit", "in_return").order_by("starts_at", "pk"))


def hands_up(viewer: Viewer, now: datetime) -> list[Hand]:
    if not any(unit.filling for unit in [*viewer.own_units, *viewer.inviting.values()]):
        return []
    hers = Hand.objects.up().filter(person=viewer.person, posting__ends_at__gt=now)
    return list(hers.select_related("posting__unit").order_by("posting__starts_at"))


def on_standby(viewer: Viewer, now: datetime) -> list[Away]:
    """For any unit, since she may have been floated to it."""
    hers = Away.objects.in_force(now).idle(now).filter(person=viewer.person, standby=True)
    return list(hers.select_related("unit").order_by("starts_at"))


def _claims_to_come(viewer: Viewer, now: datetime) -> ClaimQuerySet:
    units = [*viewer.memberships, *viewer.inviting]
    return Claim.objects.filter(posting__unit__in=units, posting__ends_at__gt=now)


def _origins(person: Person, shifts: Sequence[Shift]) -> dict[int, list[Origin]]:
    """By shift id: the claims that last moved its hours, where they moved them to her."""
    found: dict[int, list[Origin]] = {shift.pk: [] for shift in shifts}
    held = Claim.objects.filter(status=Claim.Status.HELD).select_related("taker", "posting__giver")
    # As one OR, these would read every claim that the hospital has ever had.
    either_way = held.filter(posting__shift__in=found).union(held.filter(in_return__in=found))
    claims = sorted(either_way, key=lambda claim: (claim.made_at, claim.pk), reverse=True)
    moves = Event.objects.about_shifts(found).filter(kind__in=MOVED_WITH_NO_CLAIM)
    moved_at = {
        pk: event.at
        for event in (moves.order_by("pk") if claims else ())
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
                note = "" if is_in_return else claim.posting.note
                found[shift.pk].append(Origin(_picked_up(shift, hours, source), note))
    return found


def _picked_up(shift: Shift, hours: Span, source: Person | None) -> str:
    part = "" if hours == Span.of(shift) else f" {shift.unit.clock.span(*hours)}"
    return f"Picked up{part}{f' from {source}' if source else ''}"
