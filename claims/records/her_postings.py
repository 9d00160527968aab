"""The postings that are within one nurse's reach, and her claims on them."""

from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

from django.db.models import Q

from claims.roster.models import Shift
from claims.roster.parts import still_ahead
from claims.staff.clockface import Span
from claims.staff.viewer import Viewer
from claims.swaps.models import LIVE, Claim, ClaimQuerySet, Posting, PostingQuerySet
from notifications.built_once import built_once

ON_A_CARD = "shift__role", "giver"


class HerClaims(NamedTuple):
    live: dict[int, Claim]  # by posting number
    denied: set[tuple[int, Span]]  # a shift's id, and the hours still ahead


def her_claims(viewer: Viewer, now: datetime) -> HerClaims:
    found = _claims_that_show(viewer.person.pk, now)
    return HerClaims(
        live={one.posting_id: one for one in found if one.status != Claim.Status.DENIED},
        denied={
            (one.posting.shift_id, still_ahead(one, now))
            for one in found
            if one.status == Claim.Status.DENIED and not one.in_return_id
        },
    )


def offered_to(viewer: Viewer, now: datetime) -> PostingQuerySet:
    """Those that she may act on: her units', any widened to her, and any that she has claimed."""
    claimed = Q(pk__in=viewer.person.claims.values("posting"))
    return Posting.objects.filter(_in_reach(*_units_of(viewer), now) | claimed)


def on_her_units(viewer: Viewer, number: int) -> Posting | None:
    """The posting with this number, if it is on one of her own units."""
    return next(iter(_numbered(number, set(viewer.memberships))), None)


def listed_for(
    viewer: Viewer, now: datetime, claims: HerClaims, also: Collection[int]
) -> list[Posting]:
    """What is open to her, her own, what she can still take back, and `also` these."""
    return _listed(viewer.person.pk, *_units_of(viewer), now, set(claims.live), set(also))


def listed_of(viewer: Viewer, now: datetime, claims: HerClaims, shift: Shift) -> list[Posting]:
    """What she could claim of one shift, or take back."""
    return _of_one_shift(viewer.person.pk, *_units_of(viewer), now, set(claims.live), shift.pk)


def with_its_twins(
    viewer: Viewer, now: datetime, claims: HerClaims, posting: Posting
) -> list[Posting]:
    """The posting must be one of `offered_to(viewer)`."""
    if not posting.is_for_all_comers:
        return _alone(posting.pk)
    return list(_for_cards(posting.group(), *_units_of(viewer), now, {*claims.live, posting.pk}))


@built_once
def _numbered(number: int, units: set[int]) -> PostingQuerySet:
    return Posting.objects.filter(pk=number, unit__in=units)


@built_once
def _alone(number: int) -> PostingQuerySet:
    return Posting.objects.filter(pk=number).select_related(*ON_A_CARD)


@built_once
def _claims_that_show(me: int, now: datetime) -> ClaimQuerySet:
    undoable = Q(status=Claim.Status.HELD, undo_until__gt=now, moved_on=False)
    pending = Q(status=Claim.Status.PENDING, lapses_at__gt=now)
    denied = Q(status=Claim.Status.DENIED, ends_at__gt=now)
    return Claim.objects.filter(undoable | pending | denied, taker=me).select_related("posting")


@built_once
def _listed(
    me: int, own: set[int], inviting: set[int], now: datetime, claimed: set[int], also: set[int]
) -> PostingQuerySet:
    which = Q(closes_at__gt=now, ends_at__gt=now) & (
        Q(status=Posting.Status.OPEN) & (Q(offered_to=None) | Q(offered_to__contains=[me]))
        | Q(status__in=LIVE, giver=me) & ~Q(status=Posting.Status.OPEN, offered_to=[])
    )
    if also:  # a card on her screen may stand for a twin that she has won
        which |= Q(giver=None, shift__holder=me, ends_at__gt=now, covered_at__isnull=False)
    found = Posting.objects.filter(which | Q(pk__in=also) | Q(pk__in=claimed))
    return _for_cards(found, own, inviting, now, claimed)


@built_once
def _of_one_shift(
    me: int, own: set[int], inviting: set[int], now: datetime, claimed: set[int], shift_id: int
) -> PostingQuerySet:
    is_open = Q(status=Posting.Status.OPEN, closes_at__gt=now) & ~Q(offered_to=[])
    found = Posting.objects.filter(is_open & ~Q(giver=me) | Q(pk__in=claimed), shift=shift_id)
    return _for_cards(found, own, inviting, now, claimed)


def _for_cards(
    postings: PostingQuerySet, own: set[int], inviting: set[int], now: datetime, hers: set[int]
) -> PostingQuerySet:
    """Keeps those within her reach, and those whose numbers are in `hers`, on any unit."""
    in_sight = postings.filter(_in_reach(own, inviting, now) | Q(pk__in=hers))
    return in_sight.select_related(*ON_A_CARD).order_by("starts_at", "pk")


def _units_of(viewer: Viewer) -> tuple[set[int], set[int]]:
    return set(viewer.memberships), set(viewer.inviting)


def _in_reach(own: set[int], inviting: set[int], now: datetime) -> Q:
    return Q(unit__in=own) | Q(unit__in=inviting, widens_at__lte=now)
