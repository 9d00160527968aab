"""One nurse's shifts, with how she came by them and what she has given away."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from operator import attrgetter

from django.db.models import Q, QuerySet

from claims.records.whereabouts import Standing, Stretch, Whereabouts
from claims.roster.models import Shift, ShiftQuerySet
from claims.staff.clockface import Span
from claims.staff.events import Kind
from claims.staff.models import Event, Person
from claims.staff.money import show_incentive
from claims.staff.viewer import Viewer
from claims.swaps.incentives import incentives_on
from claims.swaps.models import Away, Claim, ClaimQuerySet, Hand, Posting
from notifications.built_once import built_once

MOST_LISTED = 120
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
    """Her shifts on every unit, even one of which she sees nothing else."""
    return _in_order(viewer.person.shifts.all())


def coming_shifts(viewer: Viewer, now: datetime) -> list[OwnShift]:
    return own_shifts(viewer.person, _coming(viewer.person.pk, now), now)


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
    return _given_away(viewer.person.pk, {*viewer.memberships, *viewer.inviting}, now)


def not_approved(viewer: Viewer, now: datetime) -> list[Claim]:
    """Her claims and trades that were denied, while they are to come and she has not got them."""
    return _not_approved(viewer.person.pk, {*viewer.memberships, *viewer.inviting}, now)


@built_once
def waiting_claims(person_id: int, now: datetime) -> ClaimQuerySet:
    hers = Claim.objects.pending().filter(taker=person_id, lapses_at__gt=now)
    return hers.select_related("posting__unit", "in_return")


def hands_up(viewer: Viewer, now: datetime) -> list[Hand]:
    if not any(unit.filling for unit in [*viewer.own_units, *viewer.inviting.values()]):
        return []
    return _hands_up(viewer.person.pk, now)


def on_standby(viewer: Viewer, now: datetime) -> list[Away]:
    """Her standby hours on every unit, since she may have been sent home while floated."""
    return _on_standby(viewer.person.pk, now)


def _in_order(shifts: ShiftQuerySet) -> ShiftQuerySet:
    return shifts.standing().select_related("unit", "role").order_by("starts_at")


@built_once
def _coming(me: int, now: datetime) -> ShiftQuerySet:
    return _in_order(Shift.objects.filter(holder=me, ends_at__gt=now))[:MOST_LISTED]


@built_once
def _given_away(me: int, units: set[int], now: datetime) -> ShiftQuerySet:
    taken = _claims_to_come(units, now).filter(status=Claim.Status.HELD, posting__giver=me)
    shifts = Shift.objects.standing().filter(pk__in=taken.values("posting__shift"), ends_at__gt=now)
    return shifts.exclude(holder=me).select_related("holder", "unit").order_by("starts_at")


@built_once
def _not_approved(me: int, units: set[int], now: datetime) -> ClaimQuerySet:
    as_taker = Q(taker=me) & ~Q(posting__shift__holder=me)
    as_giver = Q(posting__giver=me, in_return__isnull=False) & ~Q(in_return__holder=me)
    denied = _claims_to_come(units, now).filter(
        as_taker | as_giver, status=Claim.Status.DENIED, ends_at__gt=now
    )
    return denied.select_related("posting__unit", "in_return").order_by("starts_at", "pk")


@built_once
def _hands_up(me: int, now: datetime) -> QuerySet[Hand]:
    hers = Hand.objects.up().filter(person=me, posting__ends_at__gt=now)
    return hers.select_related("posting__unit").order_by("posting__starts_at")


@built_once
def _on_standby(me: int, now: datetime) -> QuerySet[Away]:
    hers = Away.objects.in_force(now).idle(now).filter(person=me, standby=True)
    return hers.select_related("unit").order_by("starts_at")


@built_once
def _held_claims_on(shift_ids: set[int]) -> ClaimQuerySet:
    held = Claim.objects.filter(status=Claim.Status.HELD).select_related("taker", "posting__giver")
    # As one OR, these would read every claim that the hospital has ever had.
    return held.filter(posting__shift__in=shift_ids).union(held.filter(in_return__in=shift_ids))


def _claims_to_come(units: set[int], now: datetime) -> ClaimQuerySet:
    return Claim.objects.filter(posting__unit__in=units, posting__ends_at__gt=now)


def _origins(person: Person, shifts: Sequence[Shift]) -> dict[int, list[Origin]]:
    """By shift id: the claims that last moved its hours, where they moved them to her."""
    found: dict[int, list[Origin]] = {shift.pk: [] for shift in shifts}
    claims = sorted(_held_claims_on(set(found)), key=attrgetter("made_at", "pk"), reverse=True)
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
                says = _got_from(source, shift, hours, by_trade=bool(claim.in_return_id))
                found[shift.pk].append(Origin(says, note))
    return found


def _note_for(person: Person, posting: Posting) -> str:
    """A note is for the unit's own staff, and not for a guest who picked the shift up."""
    is_readable = posting.note and posting.unit_id in Viewer.of(person).memberships
    return posting.note if is_readable else ""


def _got_from(source: Person | None, shift: Shift, hours: Span, *, by_trade: bool) -> str:
    part = "" if hours == Span.of(shift) else f" {shift.unit.clock.span(*hours)}"
    if by_trade:
        return f"Traded{part} with {source}"
    return f"Picked up{part}{f' from {source}' if source else ''}"
