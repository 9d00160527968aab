"""A few shifts change hands again and again while most texts meet trouble.

The soak's own checks then judge each phone. TROUBLE_SEEDS=0-200 makes a longer search.
"""

import os
from contextlib import suppress
from datetime import time
from random import Random

import pytest

from benchmarks.soak import evidence as soak
from benchmarks.soak.checks import beliefs
from benchmarks.soak.staff import Person
from claims.floating import floats
from claims.roster.models import Shift
from claims.roster.parts import parts_of
from claims.staff.formats.local_time import Span
from claims.staff.models import Event, Unit
from claims.staff.refusals import Refusal
from claims.swaps import approvals, assignments
from claims.swaps.absences import sick_calls
from claims.swaps.models import Away, Claim, Posting
from claims.swaps.postings import post_shift
from claims.swaps.trades import actions as trades
from claims.texting.failed_texts import resend_text
from claims.undoing.actions import UndoPlan, undo_change
from notifications import backoff
from notifications.database import database_now
from notifications.models import Attempt, Message
from notifications.questions import undelivered
from tests.faults.storm import attempt_id
from tests.support.floor import FRI, WED
from tests.support.twilio import ACCEPT, ACCEPT_THEN_DROP, CRASH, RATE_LIMIT, refuse

SEEDS = range(*map(int, os.environ.get("TROUBLE_SEEDS", "0-2").split("-")))
ROUNDS, STEPS = 3, 12
FATES = [ACCEPT, ACCEPT, ACCEPT, ACCEPT_THEN_DROP, CRASH, RATE_LIMIT, RATE_LIMIT, refuse(30003)]
CHORES = "sweep", "settle_unknown_texts", "restate_lost_texts"


class NothingToActOn(Exception):
    pass


class Ward:
    def __init__(self, floor, seed):
        self.floor, self.dice, self.sam = floor, Random(seed), floor.supervisor()
        self.nurses = [floor.maria, floor.denise, floor.linh]
        for unit in floor.unit, floor.other_unit:  # the soak's reader knows names of one word
            unit.name = unit.name.split()[1]
            unit.save(update_fields=["name"])
        floor.rules(review_all=bool(seed % 2))
        for nurse, day in [(floor.maria, WED), (floor.denise, FRI), (floor.linh, WED)]:
            floor.shift(nurse, day)
        self.before = self.schedule()

    def any(self, rows):
        if not (rows := list(rows.order_by("pk"))):
            raise NothingToActOn
        return self.dice.choice(rows)

    def held(self):
        return self.any(Shift.objects.standing().filter(holder__in=self.nurses))

    def some_of(self, shift):
        first, last = parts_of(shift, shift, database_now())
        parts = first + last
        return self.dice.choice(parts) if parts and self.dice.random() < 0.25 else None

    def claim(self):
        if self.dice.random() < 0.7:
            shift = self.held()
            post_shift(by=shift.holder, shift=shift)
        posting = self.any(Posting.with_trades.claimable(database_now()))
        self.floor.claim(self.dice.choice(self.nurses), posting, part=self.some_of(posting.shift))

    def undo(self):
        claim = self.any(Claim.objects.filter(status__in=["held", "pending"], moved_on=False))
        self.floor.undo(claim.taker, claim.posting)

    def trade(self):
        mine, theirs = self.held(), self.held()
        trade = trades.propose_trade(by=mine.holder, mine=mine, theirs=theirs, asked=theirs.holder)
        trades.accept_trade(by=theirs.holder, trade=trade)

    def record_trade(self):
        assignments.record_trade(by=self.sam, shift=self.held(), other=self.held(), reason="Asked")

    def decide(self):
        decide = self.dice.choice([approvals.approve_claim, approvals.deny_claim])
        decide(by=self.sam, claim=self.any(Claim.objects.pending()))

    def assign(self):
        shift, to = self.any(Shift.objects.standing()), self.dice.choice(self.nurses)
        assignments.assign_shift(
            by=self.sam, shift=shift, to=to, part=self.some_of(shift), reason="Short"
        )

    def retime(self):
        hours = {"day": self.dice.choice([WED, FRI]), "end": time(self.dice.choice([15, 19]))}
        assignments.retime_shift(
            by=self.sam, shift=self.held(), start=time(7), reason="Short", **hours
        )

    def cancel(self):
        assignments.cancel_shift(by=self.sam, shift=self.held())
        self.floor.vacancy(self.dice.choice([WED, FRI]))

    def call_in_sick(self):
        sick_calls.record_sick_call(by=self.sam, shift=self.held())

    def recover(self):
        self.undo_what_is_possible(self.any(Event.objects.filter(facts__is_sick_call=True)))

    def undo_any_change(self):
        self.undo_what_is_possible(self.any(Event.objects.filter(facts__has_key="before")))

    def undo_what_is_possible(self, event):
        seen = UndoPlan(event, database_now()).seen
        undo_change(by=self.sam, event=event, seen=seen, reason="A mistake")

    def float_holder(self):
        shift, east = self.held(), self.floor.other_unit
        floats.float_nurse(
            by=self.sam, shift=shift, to=east, part=self.some_of(shift), reason="Short"
        )

    def end_float(self):
        self.undo_what_is_possible(self.any(Away.objects.in_force(database_now())).event)

    def ask_for_shifts(self):
        self.floor.reply(self.dice.choice(self.nurses), "SHIFTS")

    def resend(self, text=None):
        text = text or self.any(Message.objects.filter(pk__in=[lost.pk for lost in self.flagged()]))
        unit = Unit.objects.get(pk=Unit.id_of_scope(text.scope))
        resend_text(by=self.sam, unit=unit, message_id=text.pk)

    def do_something(self):
        actions = [self.claim, self.undo, self.trade, self.decide, self.assign, self.retime]
        actions += [self.cancel, self.call_in_sick, self.recover, self.float_holder, self.end_float]
        actions += [self.undo_any_change]
        actions += [self.ask_for_shifts, self.record_trade, self.resend, self.resend]
        while True:
            with suppress(Refusal, NothingToActOn):
                return self.dice.choice(actions)()

    def suffer(self):
        self.floor.twilio.otherwise = lambda: self.dice.choice(FATES)
        for _ in range(STEPS):
            self.do_something()
            if self.dice.random() < 0.7:
                self.floor.work(*CHORES)
                self.floor.wait(seconds=self.dice.choice([0, 0, 5, 20]))

    def settle(self):
        """Twilio behaves, and whatever can be resent is, so that few lost texts are an excuse."""
        self.floor.twilio.otherwise = lambda: ACCEPT
        for minutes in [1, 1, 4, 1, 1]:
            self.floor.wait(minutes=minutes)
            self.floor.work(*CHORES)
            for text in self.flagged():
                with suppress(Refusal):
                    self.resend(text)
            self.floor.work()

    def flagged(self):
        return undelivered([self.floor.unit.scope, self.floor.other_unit.scope], database_now())

    def schedule(self):
        shifts = Shift.objects.standing()
        return [soak.Shift(row.pk, row.unit_id, row.holder_id, Span.of(row)) for row in shifts]

    def evidence(self):
        text_of = {str(pk): text for pk, text in Attempt.objects.values_list("pk", "message")}
        flagged, home = list(self.flagged()), self.floor.unit.pk
        return soak.Evidence(
            now=database_now(),
            units=dict(Unit.objects.values_list("pk", "name")),
            people={
                nurse.pk: Person(nurse.pk, nurse.name, nurse.phone, home) for nurse in self.nurses
            },
            before=self.before,
            schedule=self.schedule(),
            arrived=[
                soak.Arrival(sms.to, sms.body, sms.at, text_of[attempt_id(sms)])
                for sms in self.floor.twilio.sent
            ],
            texts=flagged,
            on_boards={text.pk for text in flagged},
        )


@pytest.mark.parametrize("seed", SEEDS)
def test_texts_leave_people_believing_the_schedule_whatever_goes_wrong(floor, seed, monkeypatch):
    monkeypatch.setattr(backoff, "random", Random(seed))
    ward = Ward(floor, seed)

    for _ in range(ROUNDS):
        ward.suffer()
        ward.settle()

        evidence = ward.evidence()
        findings = [
            *beliefs.beliefs_match_the_schedule(evidence),
            *beliefs.no_text_comes_after_newer_news(evidence),
        ]
        assert [finding for finding in findings if isinstance(finding, str)] == []
    assert len(evidence.arrived) > STEPS
