"""After a shift is split, postings follow their hours, and pieces with the same holder rejoin."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import partial

from django.db.models import Exists, OuterRef, Q

from claims.roster.models import Shift, ShiftQuerySet
from claims.roster.parts import join_pieces, joinable_runs
from claims.staff.changes import TIMER, Change, changing
from claims.staff.events import Kind
from claims.staff.formats.local_time import Hours, Span, joined
from claims.swaps.lifecycle import join_postings, repost_the_rest
from claims.swaps.models import STANDING, Claim, Posting, Trade
from claims.swaps.timers.reminders import reminder_for
from notifications.database import database_now
from notifications.queue.timers import arm, chore

COLUMNS = ["starts_at", "ends_at", "busy_until", "cancelled_at", "joined_into", "made_charge"]


def move_postings_to_pieces(pieces: Sequence[Shift], new_claim: Claim | None) -> None:
    """Move each posting of the first piece to the piece that has most of its hours."""
    claims = Claim.objects.filter(posting__shift=pieces[0], status__in=STANDING)
    claimed = {claim.posting_id: claim for claim in [*claims, new_claim] if claim}
    for posting in Posting.with_trades.filter(shift=pieces[0]):
        hours = claimed.get(posting.pk, posting)
        if (piece := max(pieces, key=partial(_overlap_length, hours))) != pieces[0]:
            Posting.with_trades.filter(pk=posting.pk).update(shift=piece)


def _overlap_length(hours: Hours, other: Hours) -> timedelta:
    overlap = Span.of(hours).within(other)
    return overlap.length if overlap else timedelta()


def rejoin(change: Change, shifts: Sequence[Shift]) -> dict[int, Shift]:
    """Join these shifts' pieces where possible. Return the joined shift for each piece's id."""
    cut = [shift for shift in shifts if shift.piece_of]
    now_part_of: dict[int, Shift] = {}
    for run in joinable_runs(free_to_join().pieces_of(*cut)) if cut else ():
        kept = join_pieces(run, change.now)
        Shift.objects.bulk_update(run, COLUMNS)
        Shift.objects.filter(joined_into__in=run).update(joined_into=kept)
        Posting.with_trades.filter(shift__in=run).update(shift=kept)
        now_part_of |= {piece.pk: kept for piece in run}
    return now_part_of


def unjoin(shift: Shift, joined_at: datetime, moved: Span) -> None:
    """Separate the pieces that joined when some hours moved, so that they have their ids back.

    This does nothing if something has come to depend on their being one.
    """
    pieces = list(shift.absorbed.filter(cancelled_at=joined_at))
    own_hours = Span.of(shift).without(*pieces)
    parts = [*own_hours, *map(Span.of, pieces)]
    is_whole = sum((part.length for part in parts), timedelta()) == Span.of(shift).length
    if not (pieces and len(own_hours) == 1 and is_whole and free_to_join().contains(shift)):
        return
    live = Posting.with_trades.live().filter(shift=shift)
    if not all(any(part.covers(hours) for part in parts) for hours in [moved, *live]):
        return
    shift.starts_at, shift.ends_at, shift.busy_until, *_ = shift.slot.part(*own_hours[0])
    for piece in pieces:
        piece.cancelled_at = piece.joined_into = None
        piece.holder_id, piece.role_id, piece.kind = shift.holder_id, shift.role_id, shift.kind
    Shift.objects.bulk_update([shift, *pieces], [*COLUMNS, "holder", "role", "kind"])
    move_postings_to_pieces([shift, *pieces], None)


def free_to_join() -> ShiftQuerySet:
    """Return the shifts that may be joined.

    A piece in a trade must stay as both nurses saw it, so it joins only after the trade is over.
    """
    piece = OuterRef("pk")
    trades = Trade.objects.proposed().filter(Q(mine=piece) | Q(theirs=piece))
    requests = Claim.objects.pending().filter(
        Q(in_return=piece) | Q(posting__shift=piece, in_return__isnull=False)
    )
    for_trade = Posting.with_trades.live().filter(shift=piece, wants_trade=True)
    return Shift.objects.standing().filter(~Exists(trades), ~Exists(requests), ~Exists(for_trade))


LOOKS_BACK = timedelta(days=2)


@chore("rejoin_leftovers", every=timedelta(minutes=1))
def rejoin_leftovers() -> None:
    rejoin_all(free_to_join().filter(starts_at__gt=database_now() - LOOKS_BACK))


def rejoin_all(shifts: ShiftQuerySet) -> None:
    for first, *_ in joinable_runs(shifts.exclude(piece_of=None)):
        with changing(first.unit_id, by=TIMER) as change:
            for shift in set(rejoin(change, [first]).values()):
                _join_adjacent_postings(change, shift)
                change.record(Kind.REJOINED, shift, giver=shift.holder, shift_id=shift.pk)
                if shift.holder_id != shift.listed_for_id:
                    arm(*reminder_for(change, shift))


def repost_unrequested_hours() -> None:
    """Repost the hours that pending claims did not ask for.

    In data from the first release, a request for some hours can block its whole posting.
    """
    for pk, unit_id in Claim.objects.pending().values_list("pk", "posting__unit"):
        with changing(unit_id, by=TIMER) as change:
            claim = Claim.objects.with_details().get(pk=pk)
            if claim.status == Claim.Status.PENDING:
                repost_the_rest(change, claim.posting, without=claim)


def _join_adjacent_postings(change: Change, shift: Shift) -> None:
    for number in shift.postings.claimable(change.now).order_by("pk").values_list("pk", flat=True):
        posting = Posting.objects.get(pk=number)
        family = list(posting.family().order_by("pk"))
        still_open = [relative for relative in family if relative.status == Posting.Status.OPEN]
        if posting in still_open and len(joined(still_open)) < len(still_open):
            join_postings(change, family, posting, Span.of(posting))
