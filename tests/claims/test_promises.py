"""Any sequence of actions and timers keeps the promises."""

from collections import Counter
from datetime import time
from random import Random

from django.db import transaction

from claims.roster.models import Shift
from claims.roster.parts import parts_of
from claims.staff.models import Event
from claims.staff.refusals import Refusal
from claims.swaps import approvals, assignments, postings
from claims.swaps.absences.sick_calls import record_sick_call
from claims.swaps.models import Claim, Posting, Trade
from claims.swaps.people import leavers
from claims.swaps.trades import actions as trades
from notifications.database import database_now
from notifications.models import QueuedJob
from notifications.queue.registry import run_job
from tests.support import promises
from tests.support.floor import DAY, FRI, MON, NIGHT, SAT, THU, TUE, WED
from tests.support.searching import EXAMPLES
from tests.support.sitemap import everything_stored

STEPS = 30
EVERY_KIND = {
    *["claimed", "undone", "split", "approved", "denied", "traded", "expired", "withdrawn"],
    *["assigned", "vacated", "retimed", "cancelled"],
}
choice = range(12)
RULES = []


def rule(times=1, **choices):
    """A step that may be drawn, with what each of its arguments is drawn from."""

    def register(step):
        RULES.extend([(step, choices)] * times)
        return step

    return register


def pick(rows, index):
    rows = list(rows.order_by("-pk"))
    return rows[index % len(rows)] if rows else None


def part_of(shift, whole, index):
    """Most often the whole of it."""
    parts = [part for group in parts_of(shift, whole) for part in group[3::4]]
    return parts[index] if index < len(parts) else None


class AFloorAtWork:
    def __init__(self, floor, happened):
        self.floor, self.happened = floor, happened
        self.nurses = [floor.maria, floor.denise, floor.linh, floor.grace]
        self.savepoint = transaction.savepoint()
        floor.set_clock(floor.at(MON, "09:00"))

    def teardown(self):
        self.happened.update(Event.objects.values_list("kind", flat=True))
        self.happened.update("split" for _ in Event.objects.filter(facts__has_key="rest"))
        transaction.savepoint_rollback(self.savepoint)

    def attempt(self, action, *, moves_shifts=True, **arguments):
        before = promises.everything()
        roster = before[0]
        last_event = Event.objects.last().pk
        try:
            action(**arguments)
        except Refusal:
            assert promises.everything() == before
            return
        once = promises.everything()
        changed = {pk for pk, now in once[0].items() if roster.get(pk) != now}
        recorded = Event.objects.filter(pk__gt=last_event)
        assert changed <= {pk for event in recorded for pk in event.shift_ids}
        assert moves_shifts or not changed

        try:
            action(**arguments)
        except Refusal:
            assert promises.everything() == once
        else:
            raise AssertionError(f"{action.__name__} happened twice")

    def a_shift(self, index):
        return pick(Shift.objects.all(), index)

    def a_nurse(self, index):
        return self.nurses[index % len(self.nurses)]

    @rule(shift=choice, part=choice, for_trade=[False, False, False, True])
    def post(self, shift, part, for_trade):
        shift = self.a_shift(shift)
        self.attempt(
            postings.post_shift,
            by=shift.holder or self.floor.pat,
            shift=shift,
            part=part_of(shift, shift, part),
            wants_trade=for_trade,
            moves_shifts=False,
        )

    @rule(which=choice)
    def withdraw(self, which):
        if one := pick(Posting.with_trades.live(), which):
            self.attempt(
                postings.withdraw_posting, by=self.floor.pat, posting=one, moves_shifts=False
            )

    @rule(3, which=choice, nurse=choice, part=choice)
    def claim(self, which, nurse, part):
        if one := pick(Posting.with_trades.live(), which):
            hours = part_of(one.shift, one, part)
            self.attempt(self.floor.claim, person=self.a_nurse(nurse), posting=one, part=hours)

    @rule(which=choice, nurse=choice)
    def claim_by_text_whatever_its_state(self, which, nurse):
        sms = self.floor.reply(self.a_nurse(nurse), f"TAKE {pick(Posting.with_trades, which).pk}")
        once = promises.everything()
        self.floor.twilio.forward(sms, "http://testserver")
        assert promises.everything() == once

    @rule(2, which=[0, 1])
    def undo(self, which):
        if claim := pick(Claim.objects, which):
            self.attempt(self.floor.undo, person=claim.taker, posting=claim.posting)

    @rule(2, which=choice, decide=[approvals.approve_claim, approvals.deny_claim])
    def decide(self, which, decide):
        if claim := pick(Claim.objects.pending(), which):
            self.attempt(decide, by=self.floor.pat, claim=claim)

    @rule(mine=choice, theirs=choice)
    def propose(self, mine, theirs):
        mine, theirs = self.a_shift(mine), self.a_shift(theirs)
        if mine.holder and theirs.holder:
            terms = {"by": mine.holder, "mine": mine, "theirs": theirs, "asked": theirs.holder}
            self.attempt(trades.propose_trade, **terms, moves_shifts=False)

    @rule(2, which=choice, answer=[trades.accept_trade, trades.decline_trade])
    def answer(self, which, answer):
        if trade := pick(Trade.objects.proposed(), which):
            self.attempt(answer, by=trade.asked, trade=trade)

    def as_charge(self, action, shift, **arguments):
        shift = self.a_shift(shift)
        seen = shift.state
        self.attempt(action, by=self.floor.pat, shift=shift, seen=seen, **arguments)

    @rule(shift=choice, action=[record_sick_call, assignments.cancel_shift])
    def empty_a_shift(self, shift, action):
        self.as_charge(action, shift)

    @rule(shift=choice, nurse=choice, part=choice)
    def assign(self, shift, nurse, part):
        hours = part_of(self.a_shift(shift), self.a_shift(shift), part)
        self.as_charge(
            assignments.assign_shift, shift, to=self.a_nurse(nurse), part=hours, reason="-"
        )

    @rule(shift=choice, day=[TUE, WED], start=[7, 11])
    def retime(self, shift, day, start):
        hours = {"day": day, "start": time(start), "end": time(19)}
        self.as_charge(assignments.retime_shift, shift, reason="-", **hours)

    @rule(shift=choice, other=choice)
    def record_a_trade(self, shift, other):
        pair = {"shift": self.a_shift(shift), "other": self.a_shift(other)}
        seen = [shift.state for shift in pair.values()]
        self.attempt(assignments.record_trade, by=self.floor.pat, seen=seen, reason="-", **pair)

    @rule(chance=choice)
    def someone_leaves(self, chance):
        if chance > 8:
            member = self.floor.member(self.floor.linh)
            self.attempt(leavers.deactivate, by=self.floor.pat, member=member)

    @rule(minutes=[0, 4, 11, 45, 60 * 9])
    def time_passes_and_every_timer_fires_again(self, minutes):
        roster = promises.the_roster()
        armed = list(QueuedJob.objects.order_by("pk"))
        self.floor.wait(minutes=minutes)

        once, waiting = promises.everything(), QueuedJob.objects.in_bulk()
        for job in armed:
            if job.pk not in waiting:
                run_job(job.headers)
        assert promises.everything() == once
        assert promises.the_roster() == roster

    def work(self, dice):
        checked = None
        for _ in range(STEPS):
            step, choices = dice.choice(RULES)
            step(self, **{name: dice.choice(among) for name, among in choices.items()})
            # Many steps are refused or find nothing to do, and leave every row as it was.
            if (stored := (everything_stored(), database_now())) != checked:
                promises.check_promises()
                checked = stored
        self.time_passes_and_every_timer_fires_again(minutes=24 * 60)
        promises.check_promises()
        self.teardown()


def test_the_promises_hold_after_every_step(floor):
    floor.choose(floor.denise, wants_offers=True)
    floor.rules(overtime="review", overtime_after_hours=24)
    floor.shift(floor.maria, THU), floor.shift(floor.denise, WED, NIGHT), floor.shift(floor.grace)
    floor.post(floor.maria, TUE, DAY), floor.post(floor.linh, MON, NIGHT), floor.vacancy(FRI)
    floor.claim(floor.denise, floor.post(floor.linh, WED, "15:00-19:00"))
    mine, theirs = floor.shift(floor.denise, FRI, NIGHT), floor.shift(floor.linh, THU, NIGHT)
    trades.propose_trade(by=floor.denise, mine=mine, theirs=theirs, asked=floor.linh)
    assert floor.claim(floor.maria, floor.vacancy(SAT)).status == "pending"
    floor.work()
    happened = Counter()

    for seed in range(max(EXAMPLES // 3, 4)):  # Fewer would miss some kinds.
        AFloorAtWork(floor, happened).work(Random(seed))

    assert happened.keys() >= EVERY_KIND
