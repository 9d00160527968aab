"""These jobs decide who wins an open shift, and follow up after the shift's posting closes.

If a winner drops out, the shift is held for the next bidder.
"""

from collections.abc import Iterator
from datetime import timedelta

from django.db import transaction

from claims.rules.filling import URGENT_WITHIN, Filling
from claims.staff.changes import Change
from claims.staff.refusals import Refusal
from claims.swaps.claims import win
from claims.swaps.filling import bid_texts
from claims.swaps.filling.audience import Audience
from claims.swaps.filling.bids import reject_bids
from claims.swaps.filling.colleague import Colleague
from claims.swaps.filling.offers import wave_timer
from claims.swaps.filling.record import What, note, note_order
from claims.swaps.lifecycle import decision_timer
from claims.swaps.models import Bid, Claim, Posting
from claims.swaps.schedules import next_awake
from claims.swaps.texts import tell
from claims.swaps.timers import locked_posting, locked_posting_if_open
from notifications.queue.timers import arm, bring_forward, job

WENT_TO_ANOTHER = "The shift went to someone else."
OUTRANKED = "The shift went to someone ahead of you on the call list."
GONE = "The shift is no longer available."
NEW_HOURS = "Its hours changed, so your bid was withdrawn. The shift is open again."
COVERED = [Posting.Status.CLAIMED, Posting.Status.PENDING, Posting.Status.FILLED]


@job("decide_bids")
def decide_bids(*, number: int) -> None:
    """Decide a vacancy and its twins together, so that each nurse is told only once."""
    with locked_posting_if_open(number) as (change, posting):
        if posting and posting.phase_at(change.now) == Posting.Phase.DECIDING:
            _Decision(change, posting).make()


@job("after_a_vacancy")
def after_a_vacancy(*, number: int) -> None:
    """Pass a closed vacancy's offers on to its twins, or else tell its bidders."""
    with locked_posting(number) as (change, posting):
        still_open = list(posting.group().claimable(change.now))
        bring_forward(*(wave_timer(twin, change.now) for twin in still_open))
        if not all(twin.is_first_come for twin in still_open):
            return
        holders = set(posting.group().values_list("shift__holder", flat=True))
        bids = posting.group_bids().active()
        bids.filter(person__in=holders - {None}).update(status=Bid.Status.WON)
        is_covered = posting.status in COVERED
        is_still_offered = posting.family().claimable(change.now).exists()
        why = WENT_TO_ANOTHER if is_covered else NEW_HOURS if is_still_offered else GONE
        reject_bids(change, bids.order_by("pk"), why, stays_in_line=is_covered)


class _Decision:
    def __init__(self, change: Change, posting: Posting) -> None:
        self.change, self.now = change, change.now
        twins = posting.group().claimable(self.now).with_details().order_by("pk")
        self.due = [twin for twin in twins if twin.phase_at(self.now) == Posting.Phase.DECIDING]
        waiting = posting.group_bids().could_win()
        self.bids = {bid.person_id: bid for bid in waiting.select_related("person", "posting")}
        change.lock_people(*self.bids)
        everyone = Audience(posting, change.unit, self.now).everyone() if self.bids else []
        self.by_id = {colleague.person.pk: colleague for colleague in everyone}
        if everyone:
            note_order(change, posting, everyone)

    def make(self) -> None:
        for posting in self.due:
            self._end_any_hold(posting)
            if not (self._award(posting) or self._hold(posting)):
                bring_forward(wave_timer(posting, self.now))
        for bid in self.bids.values():
            if bid.status == Bid.Status.RAISED:
                bidder = self.by_id.get(bid.person_id)
                is_eligible = bool(bidder and bidder.verdict.allowed)
                why = OUTRANKED if is_eligible else bidder.verdict.reasons if bidder else GONE
                reject_bids(self.change, [bid], why, stays_in_line=is_eligible)

    def _end_any_hold(self, posting: Posting) -> None:
        bid = self.bids.get(posting.held_for_id or 0)
        if bid and bid.status == Bid.Status.OFFERED:
            reject_bids(self.change, [bid], "The time to answer ran out.", stays_in_line=False)
        posting.set_phase(Posting.Phase.FIRST_COME)

    def _eligible_bids(self, status: Bid.Status) -> Iterator[tuple[Bid, Colleague]]:
        for bidder in sorted(self.by_id.values(), key=lambda colleague: colleague.place):
            bid = self.bids.get(bidder.person.pk)
            if bid and bid.status == status and bidder.verdict.allowed:
                yield bid, bidder

    def _award(self, posting: Posting) -> bool:
        for bid, bidder in self._eligible_bids(Bid.Status.RAISED):
            claim = Claim(
                posting=posting,
                taker=bidder.person,
                starts_at=posting.starts_at,
                ends_at=posting.ends_at,
                asked_at=bid.raised_at,
                made_at=self.now,
                by_bid=True,
            )
            try:
                with transaction.atomic():
                    win(self.change, claim, bidder.member)
            except Refusal as refusal:  # For example, the bidder was denied this shift before.
                reject_bids(self.change, [bid], str(refusal), stays_in_line=False)
                continue
            bid.status = Bid.Status.WON
            says = "The first bidder in order who met the rules."
            note(self.change, posting, What.AWARDED, bid.person_id, says=says)
            return True
        return False

    def _hold(self, posting: Posting) -> bool:
        """Hold the vacancy for the next bidder in line, and say whether there was such a bidder.

        The time to answer starts when the bidder is awake, and ends before the shift is urgent.
        """
        change, latest = self.change, posting.starts_at - URGENT_WITHIN
        lasts = timedelta(minutes=Filling.of(change.unit.filling).hold_minutes)
        for bid, bidder in self._eligible_bids(Bid.Status.LOST):
            if (awake_at := next_awake(bidder.person, change.unit, self.now)) >= latest:
                says = "The shift starts too soon to reserve, so it is first come, first served."
                note(change, posting, What.PASSED_OVER, bid.person_id, says=says)
                continue
            until = min(awake_at + lasts, latest)
            bid.status = Bid.Status.OFFERED
            bid.save(update_fields=["status"])
            posting.set_phase(Posting.Phase.HELD, until=until, held_for=bidder.person)
            says = f"Until {change.unit.clock.moment(until)}."
            note(change, posting, What.HELD_FOR, bid.person_id, says=says)
            tell(
                change,
                bid_texts.held(change.unit, bid, posting, until),
                occasion=f"{bid.topic}/{posting.topic}/{until}",
                cause=f"Shift {posting.number} was open again, and this bidder was next.",
            )
            arm(decision_timer(posting, until))
            return True
        return False
