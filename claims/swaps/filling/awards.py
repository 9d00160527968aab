"""The close of bidding, the next hand when a winner drops out, and what a closing leaves to do."""

from collections.abc import Iterator
from datetime import timedelta

from claims.rules.filling import URGENT_WITHIN, Filling
from claims.staff.changes import Change
from claims.staff.refusals import Refusal
from claims.swaps.claims import win
from claims.swaps.filling import bid_texts
from claims.swaps.filling.audience import Audience
from claims.swaps.filling.bids import let_down
from claims.swaps.filling.colleague import Colleague
from claims.swaps.filling.offers import wave_timer
from claims.swaps.filling.record import What, note, note_the_order
from claims.swaps.lifecycle import decision_timer
from claims.swaps.models import Claim, Hand, Posting
from claims.swaps.schedules import next_awake
from claims.swaps.texts import tell
from claims.swaps.timers import woken_for, woken_if_open
from notifications.queue.timers import arm, bring_forward, job

WENT_TO_ANOTHER = "It went to a colleague."
AHEAD_OF_HER = "It went to a colleague who was ahead in order."
GONE = "It is no longer on offer."
NEW_HOURS = "Its hours have changed. It is on offer again, and your hand is down."
COVERED = [Posting.Status.CLAIMED, Posting.Status.PENDING, Posting.Status.FILLED]


@job("decide_bids")
def decide_bids(*, number: int) -> None:
    """Decides a vacancy and its twins together, so that each nurse hears once."""
    with woken_if_open(number) as (change, posting):
        if posting and posting.phase_at(change.now) == Posting.Phase.DECIDING:
            _Decision(change, posting).make()


@job("after_a_vacancy")
def after_a_vacancy(*, number: int) -> None:
    """Once a vacancy closes, its twins take over its offers, or else its bidders are told."""
    with woken_for(number) as (change, posting):
        still_open = list(posting.group().claimable(change.now))
        bring_forward(*(wave_timer(one, change.now) for one in still_open))
        if not all(twin.is_first_come for twin in still_open):
            return
        holders = set(posting.group().values_list("shift__holder", flat=True))
        hands = posting.group_hands().up()
        hands.filter(person__in=holders - {None}).update(status=Hand.Status.WON)
        is_covered = posting.status in COVERED
        goes_on = posting.family().claimable(change.now).exists()
        why = WENT_TO_ANOTHER if is_covered else NEW_HOURS if goes_on else GONE
        let_down(change, hands.order_by("pk"), why, stays_in_line=is_covered)


class _Decision:
    def __init__(self, change: Change, posting: Posting) -> None:
        self.change, self.now = change, change.now
        twins = posting.group().claimable(self.now).with_details().order_by("pk")
        self.due = [twin for twin in twins if twin.phase_at(self.now) == Posting.Phase.DECIDING]
        waiting = posting.group_hands().could_win()
        self.hands = {one.person_id: one for one in waiting.select_related("person", "posting")}
        change.lock_people(*self.hands)
        everyone = Audience(posting, change.unit, self.now).everyone() if self.hands else []
        self.by_id = {one.person.pk: one for one in everyone}
        if everyone:
            note_the_order(change, posting, everyone)

    def make(self) -> None:
        for posting in self.due:
            self._end_any_hold(posting)
            if not (self._award(posting) or self._hold(posting)):
                bring_forward(wave_timer(posting, self.now))
        for hand in self.hands.values():
            if hand.status == Hand.Status.RAISED:
                her = self.by_id.get(hand.person_id)
                could = bool(her and her.verdict.allowed)
                why = AHEAD_OF_HER if could else her.verdict.reasons if her else GONE
                let_down(self.change, [hand], why, stays_in_line=could)

    def _end_any_hold(self, posting: Posting) -> None:
        hand = self.hands.get(posting.held_for_id or 0)
        if hand and hand.status == Hand.Status.OFFERED:
            let_down(self.change, [hand], "The time to answer ran out.", stays_in_line=False)
        posting.set_phase(Posting.Phase.FIRST_COME)

    def _in_order(self, status: Hand.Status) -> Iterator[tuple[Hand, Colleague]]:
        for her in sorted(self.by_id.values(), key=lambda one: one.place):
            hand = self.hands.get(her.person.pk)
            if hand and hand.status == status and her.verdict.allowed:
                yield hand, her

    def _award(self, posting: Posting) -> bool:
        for hand, her in self._in_order(Hand.Status.RAISED):
            claim = Claim(
                posting=posting,
                taker=her.person,
                starts_at=posting.starts_at,
                ends_at=posting.ends_at,
                asked_at=hand.raised_at,
                made_at=self.now,
                by_bid=True,
            )
            try:
                win(self.change, claim, her.verdict, is_guest=her.member.is_guest)
            except Refusal as refusal:  # she was denied it before, and nothing has been written
                let_down(self.change, [hand], str(refusal), stays_in_line=False)
                continue
            hand.status = Hand.Status.WON
            says = "The first hand in order that passed the rules."
            note(self.change, posting, What.AWARDED, hand.person_id, says=says)
            return True
        return False

    def _hold(self, posting: Posting) -> bool:
        """Her time runs from when she is awake, and ends before the shift is urgent."""
        change, latest = self.change, posting.starts_at - URGENT_WITHIN
        lasts = timedelta(minutes=Filling.of(change.unit.filling).hold_minutes)
        for hand, her in self._in_order(Hand.Status.LOST):
            if (awake_at := next_awake(her.person, change.unit, self.now)) >= latest:
                says = "It would be urgent before an offer could be held, so it is first come."
                note(change, posting, What.PASSED_OVER, hand.person_id, says=says)
                continue
            until = min(awake_at + lasts, latest)
            hand.status = Hand.Status.OFFERED
            hand.save(update_fields=["status"])
            posting.set_phase(Posting.Phase.HELD, until=until, held_for=her.person)
            says = f"Until {change.unit.clock.moment(until)}."
            note(change, posting, What.HELD_FOR, hand.person_id, says=says)
            tell(
                change,
                bid_texts.held(change.unit, hand, posting, until),
                occasion=f"{hand.topic}/{posting.topic}/{until}",
                cause=f"Posting {posting.number} was open again, and this hand was next.",
            )
            arm(decision_timer(posting, until))
            return True
        return False
