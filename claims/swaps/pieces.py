"""After a shift is cut, postings follow their hours, and pieces with one holder rejoin."""

from collections.abc import Sequence
from datetime import timedelta
from functools import partial

from django.db.models import Exists, OuterRef, Q

from claims.roster.models import Shift, ShiftQuerySet
from claims.roster.parts import join_pieces, joinable
from claims.staff.changes import Change
from claims.staff.clockface import Hours, Span
from claims.swaps.models import STANDING, Claim, Posting, Trade

COLUMNS = ["starts_at", "ends_at", "busy_until", "cancelled_at", "joined_into"]


def follow_the_cut(pieces: Sequence[Shift]) -> None:
    """Each posting of the first piece goes to the one that has most of its hours."""
    claims = Claim.objects.filter(posting__shift=pieces[0], status__in=STANDING)
    claimed = {claim.posting_id: claim for claim in claims}
    for posting in Posting.with_trades.filter(shift=pieces[0]):
        hours = claimed.get(posting.pk, posting)
        if (piece := max(pieces, key=partial(_shared, hours))) != pieces[0]:
            Posting.with_trades.filter(pk=posting.pk).update(shift=piece)


def _shared(one: Hours, other: Hours) -> timedelta:
    both = Span.of(one).within(other)
    return both.length if both else timedelta()


def rejoin(change: Change, shifts: Sequence[Shift]) -> dict[int, Shift]:
    """Joins these shifts' pieces where it can. Returns what each is now part of, by its id."""
    cut = [shift for shift in shifts if shift.piece_of]
    now_part_of: dict[int, Shift] = {}
    for run in joinable(free_to_join().pieces_of(*cut)) if cut else ():
        kept = join_pieces(run, change.now)
        Shift.objects.bulk_update(run, COLUMNS)
        Shift.objects.filter(joined_into__in=run).update(joined_into=kept)
        Posting.with_trades.filter(shift__in=run).update(shift=kept)
        now_part_of |= {piece.pk: kept for piece in run}
    return now_part_of


def free_to_join() -> ShiftQuerySet:
    """A piece in a trade must stay as both nurses saw it. It joins once that is over."""
    piece = OuterRef("pk")
    trades = Trade.objects.proposed().filter(Q(mine=piece) | Q(theirs=piece))
    requests = Claim.objects.pending().filter(
        Q(in_return=piece) | Q(posting__shift=piece, in_return__isnull=False)
    )
    for_trade = Posting.with_trades.live().filter(shift=piece, wants_trade=True)
    return Shift.objects.standing().filter(~Exists(trades), ~Exists(requests), ~Exists(for_trade))
