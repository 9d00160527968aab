"""Pieces that could not rejoin when they last moved: in a trade, or under the first release."""

from datetime import timedelta

from claims.roster.models import Shift, ShiftQuerySet
from claims.roster.parts import joinable
from claims.staff.changes import TIMER, Change, changing
from claims.staff.clockface import Span, joined
from claims.staff.events import Kind
from claims.swaps.lifecycle import join_postings, repost_the_rest
from claims.swaps.models import Claim, Posting
from claims.swaps.pieces import free_to_join, rejoin
from claims.swaps.timers.reminders import reminder_for
from notifications.clock import database_now
from notifications.queue.timers import arm, chore

LOOKS_BACK = timedelta(days=2)


@chore("rejoin_leftovers", every=timedelta(minutes=1))
def rejoin_leftovers() -> None:
    rejoin_all(free_to_join().filter(starts_at__gt=database_now() - LOOKS_BACK))


def rejoin_all(shifts: ShiftQuerySet) -> None:
    for first, *_ in joinable(shifts.exclude(piece_of=None)):
        with changing(first.unit_id, by=TIMER) as change:
            for shift in set(rejoin(change, [first]).values()):
                _join_its_postings(change, shift)
                change.record(Kind.REJOINED, shift, giver=shift.holder, shift_id=shift.pk)
                if shift.holder_id != shift.listed_for_id:
                    arm(*reminder_for(change, shift))


def release_what_requests_hold() -> None:
    """The first release let a request for some hours hold its whole posting."""
    for pk, unit_id in Claim.objects.pending().values_list("pk", "posting__unit"):
        with changing(unit_id, by=TIMER) as change:
            claim = Claim.objects.with_details().get(pk=pk)
            if claim.status == Claim.Status.PENDING:
                repost_the_rest(change, claim.posting, without=claim)


def _join_its_postings(change: Change, shift: Shift) -> None:
    for number in shift.postings.claimable(change.now).order_by("pk").values_list("pk", flat=True):
        posting = Posting.objects.get(pk=number)
        family = list(posting.family().order_by("pk"))
        still_open = [one for one in family if one.status == Posting.Status.OPEN]
        if posting in still_open and len(joined(still_open)) < len(still_open):
            join_postings(change, family, posting, Span.of(posting))
