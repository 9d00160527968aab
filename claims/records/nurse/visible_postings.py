"""These queries find the postings that one nurse can see, and that nurse's claims on them."""

from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

from django.db.models import Q

from claims.roster.models import Shift
from claims.roster.parts import remaining_hours
from claims.staff.formats.local_time import Span
from claims.staff.viewer import Viewer
from claims.swaps.models import Claim, Posting, PostingQuerySet, undoable

# A card and its verdict read only these columns of a posting, its shift and its giver.
CARD_COLUMNS = [
    *["unit", "note", "starts_at", "ends_at", "closes_at", "status", "offered_to", "wants_trade"],
    *["rest_of", "incentive_label", "incentive_amount", "widens_at"],
    *["phase", "phase_ends_at", "held_for"],
    *["shift__unit", "shift__holder", "shift__starts_at", "shift__ends_at", "shift__busy_until"],
    *["shift__requires", "shift__piece_of", "shift__cancelled_at", "shift__workday"],
    *["shift__kind", "shift__role__name", "shift__role__covered_by", "giver__name"],
]


class ViewerClaims(NamedTuple):
    live: dict[int, Claim]  # by posting number
    denied: set[tuple[int, Span]]  # a shift's id, and the hours still ahead


def viewer_claims(viewer: Viewer, now: datetime) -> ViewerClaims:
    pending = Q(status=Claim.Status.PENDING, lapses_at__gt=now)
    denied = Q(status=Claim.Status.DENIED, ends_at__gt=now)
    showing = Claim.objects.filter(undoable(now) | pending | denied, taker=viewer.person.pk)
    found = list(showing.prefetch_related("posting"))
    return ViewerClaims(
        live={claim.posting_id: claim for claim in found if claim.status != Claim.Status.DENIED},
        denied={
            (claim.posting.shift_id, remaining_hours(claim, now))
            for claim in found
            if claim.status == Claim.Status.DENIED and not claim.in_return_id
        },
    )


def offered_to(viewer: Viewer, now: datetime) -> PostingQuerySet:
    """Return the postings that the viewer may act on.

    Those are postings on the viewer's own units, any widened to the viewer, and any that the viewer
    has claimed.
    """
    claimed = Q(pk__in=viewer.person.claims.values("posting"))
    return Posting.with_trades.filter(_in_reach(viewer, now) | claimed)


def posting_on_own_units(viewer: Viewer, number: int) -> Posting | None:
    """Return the posting with this number, if it is on one of the viewer's own units."""
    rows = Posting.with_trades.raw("SELECT * FROM claims_posting WHERE number = %s", [number])
    found = next(iter(rows), None)
    return found if found and found.unit_id in viewer.memberships else None


def listed_for(
    viewer: Viewer, now: datetime, claims: ViewerClaims, also: Collection[int]
) -> list[Posting]:
    """Return the postings to list for the viewer.

    Those are postings open to the viewer, the viewer's own postings, any with a claim that the
    viewer can still take back, and any numbered in `also`.
    """
    person_id = viewer.person.pk
    which = Q(status=Posting.Status.OPEN) | Q(status=Posting.Status.PENDING, giver=person_id)
    which &= Q(closes_at__gt=now, ends_at__gt=now)
    if also:  # A card on the screen may stand for a twin that the viewer has won.
        which |= Q(giver=None, shift__holder=person_id, ends_at__gt=now, covered_at__isnull=False)
    if asked_for := {*also, *claims.live}:
        which |= Q(pk__in=asked_for)
    return [
        posting
        for posting in _for_cards(Posting.with_trades.filter(which), viewer, now, claims.live)
        if posting.pk in asked_for
        or posting.status != Posting.Status.OPEN
        or posting.is_offered_to(person_id)
        or (posting.giver_id == person_id and not posting.only_carries_trades)
    ]


def listed_for_shift(
    viewer: Viewer, now: datetime, claims: ViewerClaims, shift: Shift
) -> list[Posting]:
    """Return the postings of one shift that the viewer could claim or take back."""
    is_open = Q(status=Posting.Status.OPEN, closes_at__gt=now) & ~Q(offered_to=[])
    which = is_open & ~Q(giver=viewer.person.pk) | Q(pk__in=list(claims.live))
    return _for_cards(Posting.with_trades.filter(which, shift=shift.pk), viewer, now, claims.live)


def with_twins(
    viewer: Viewer, now: datetime, claims: ViewerClaims, posting: Posting
) -> list[Posting]:
    """Return the posting and its twins. The posting must be in `offered_to(viewer)`."""
    return _for_cards(posting.group(), viewer, now, {*claims.live, posting.pk})


def _for_cards(
    postings: PostingQuerySet, viewer: Viewer, now: datetime, on_any_unit: Collection[int]
) -> list[Posting]:
    """Load the postings that are within the viewer's reach, or numbered in `on_any_unit`."""
    visible = _in_reach(viewer, now)
    if on_any_unit:
        visible |= Q(pk__in=list(on_any_unit))
    found = postings.filter(visible).select_related("shift__role", "giver").only(*CARD_COLUMNS)
    return list(found.order_by("shift__workday", "starts_at", "pk"))


def _in_reach(viewer: Viewer, now: datetime) -> Q:
    reach = Q(unit__in=list(viewer.memberships))
    if viewer.inviting_units:
        reach |= Q(unit__in=list(viewer.inviting_units), widens_at__lte=now)
    return reach
