"""This module creates the demo unit's history through the real actions, timers and outbox."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, time, timedelta

from claims.records.to_enter import mark_entered, still_to_enter
from claims.roster.models import Shift
from claims.roster.parts import parts_of
from claims.staff.changes import collect_events
from claims.staff.models import Access, Person, Unit
from claims.staff.refusals import Refusal
from claims.swaps.absences.sick_calls import record_sick_call
from claims.swaps.approvals import approve_claim
from claims.swaps.assignments import cancel_shift
from claims.swaps.claims import claim_posting
from claims.swaps.filling.audience import colleagues
from claims.swaps.filling.colleague import Colleague
from claims.swaps.models import Posting, Trade
from claims.swaps.postings import post_shift, post_vacancy, withdraw_posting
from claims.swaps.schedules import charge_nurses, on_duty
from claims.swaps.trades.actions import accept_trade, propose_trade
from claims.swaps.trades.matchmaking import Trades
from claims.swaps.undo import undo_claim
from claims.undoing.actions import undo_change
from notifications.database import database_now
from shiftswap.demo import clock, floor, wishes
from shiftswap.demo.absences import next_shift_to_miss, send_the_snow_message, text_in
from shiftswap.demo.floor import VISITOR_PERSONAS
from shiftswap.demo.phones import LANDLINE, send_from

MINUTE, HOUR, DAY = timedelta(minutes=1), timedelta(hours=1), timedelta(days=1)


class Story:
    def __init__(self, unit: Unit, now: datetime) -> None:
        self.unit, self.now, self.shifts = unit, now, unit.shifts.on_the_floor()
        self.people = {
            person.name: person for person in Person.objects.filter(memberships__unit=unit)
        }
        self.charge = self.people["Grace Kim"]

    def play(self) -> None:
        wishes.set_weekly_patterns(self.people)
        self.earlier_weeks()
        self.the_last_two_days()
        self.today()

    def earlier_weeks(self) -> None:
        givers = ["Ben Adler", "Abby Tran", "Keisha Grant", "Mei Chen", "Dev Patel", "Erin Doyle"]
        for index, name in enumerate(givers):
            ago = (18 - 3 * index) * DAY
            self.advance_to(-ago)
            posting = self.post(name, DAY - ago)
            self.advance_to(-ago + (50 - 7 * index) * MINUTE)
            self.take(posting)
            if ago == 6 * DAY:
                self.early_sick_call()
        for difference in still_to_enter(self.unit)[:-1]:
            mark_entered(by=self.charge, shift=difference.shift, seen=difference.seen)

    def early_sick_call(self) -> None:
        """A nurse texts in sick at 4:30 a.m. One who allows overnight texts takes the shift."""
        day = self.unit.clock.date_of(self.now - 4 * DAY)
        clock.run_until(dawn := self.unit.clock.instant(day, time(4, 30)))
        shift = next_shift_to_miss(self.unit, dawn)
        text_in(shift.holder, "I'm sick, can't come in at 7")
        clock.run_until(dawn + 2 * MINUTE)
        charge = on_duty(charge_nurses(self.unit), self.unit, dawn)[0]
        text_in(charge, f"APPROVE {self.unit.call_offs.get().number}")
        clock.run_until(dawn + 6 * MINUTE)
        self.take(shift.postings.latest("pk"))

    def the_last_two_days(self) -> None:
        self.advance_to(-2 * DAY)
        send_from(str(self.people["Noah Fischer"].phone), "No more texts please")
        under_way = self.unit.shifts.during(self.now, self.now + MINUTE)
        expiring = under_way.filter(role__name="CNA", postings=None).order_by("pk").last()
        if expiring and expiring.holder:
            post_shift(by=expiring.holder, shift=expiring)
        withdrawn = self.post("Hannah Olsen", 6 * DAY)
        self.advance_to(-47 * HOUR)
        withdraw_posting(by=self.people["Hannah Olsen"], posting=withdrawn)
        self.post("Tyler Nash", 3 * DAY, "Exam that morning.")

        self.advance_to(-26 * HOUR)
        covered = self.post("Maria Lopez", 8 * DAY, "My sister's wedding.")
        self.post("Sam Whitfield", 4 * DAY)
        self.advance_to(-26 * HOUR + 15 * MINUTE)
        self.take(covered)

        self.advance_to(-21 * HOUR)
        send_the_snow_message(self.unit, self.charge)
        self.advance_to(-20 * HOUR)
        if trade := self.propose("Laura Novak"):
            accept_trade(by=trade.asked, trade=trade)
        recital = self.post("Tasha Greene", 5 * DAY, "Even the last few hours would help.")
        _, last_hours = parts_of(recital.shift, recital)
        claim_posting(
            by=next(self.eligible_takers(recital)).person, posting=recital, part=last_hours[3]
        )

    def today(self) -> None:
        self.advance_to(-6 * HOUR)
        today = self.unit.clock.date_of(self.now)
        wishes.mark_days(self.unit, self.people, today)
        wishes.ask_for_time_off(self.unit, self.people, today)
        self.take(self.post(floor.HAS_A_LANDLINE, 2 * DAY))
        mistaken = self.post(
            "Priya Nair", 2 * DAY, "School play. I will happily cover one of yours."
        )
        taker = self.take(mistaken)
        self.advance_to(-6 * HOUR + 4 * MINUTE)
        undo_claim(by=taker, posting=mistaken)

        wrong_day = self.shift_of(self.people["Erin Doyle"], 9 * DAY)
        with collect_events() as sick_call:
            record_sick_call(by=self.charge, shift=wrong_day)
        undo_change(by=self.charge, event=sick_call[0])

        # This leaves a gap that nobody has posted yet.
        cancel_shift(by=self.charge, shift=self.shift_of(self.people["Ben Adler"], 8 * DAY))

        self.advance_to(-2 * HOUR)
        self.vacancy("CNA", 3 * DAY, time(7), time(19, 30), "Sitter for the day.")
        self.post("Maria Lopez", DAY, "Dentist, sorry!")
        self.post("Carlos Vega", 11 * DAY, "Out of town.")
        kelly = self.people["Kelly O'Neil"]
        post_shift(
            by=kelly, shift=self.shift_of(kelly, 6 * DAY), note="Any weekday.", wants_trade=True
        )
        # Who can trade with Denise depends on the day of the week.
        for name in ["Sofia Marchetti", "Nadia Haddad", "Imani Brooks", "Jasmine Ford", "Mei Chen"]:
            if self.propose(name, to="Denise Carter"):
                break

        self.advance_to(-40 * MINUTE)
        self.ask_for_a_long_day("Chloe Martin")
        next_up = self.shifts.filter(starts_at__gt=self.now, role__name="RN", postings=None)
        sick = next_up.filter(holder__memberships__access=Access.NURSE).exclude(
            holder__name__in=VISITOR_PERSONAS
        )
        record_sick_call(by=self.charge, shift=sick.earliest("starts_at"), reason="Fever.")

    def advance_to(self, offset: timedelta) -> None:
        clock.run_until(self.now + offset)

    def shift_of(self, person: Person, after: timedelta) -> Shift:
        unposted = person.shifts.filter(starts_at__gt=self.now + after, postings=None)
        return unposted.earliest("starts_at")

    def post(self, name: str, after: timedelta, note: str = "") -> Posting:
        person = self.people[name]
        return post_shift(by=person, shift=self.shift_of(person, after), note=note)

    def vacancy(self, role: str, ahead: timedelta, start: time, end: time, note: str) -> None:
        day, unit_role = self.unit.clock.date_of(self.now + ahead), self.unit.roles.get(name=role)
        post_vacancy(
            by=self.charge, unit=self.unit, role=unit_role, day=day, start=start, end=end, note=note
        )

    def eligible_takers(self, posting: Posting) -> Iterator[Colleague]:
        for colleague in colleagues(posting, self.unit, database_now()):
            if (
                colleague.reachable_at
                and colleague.person.phone != LANDLINE
                and colleague.person.name not in VISITOR_PERSONAS
            ):
                yield colleague

    def take(self, posting: Posting) -> Person:
        """Have the best-suited colleague claim the posting by text, and return that person."""
        clock.run_until(database_now())
        taker = next(self.eligible_takers(posting)).person
        send_from(str(taker.phone), f"TAKE {posting.number}")
        for claim in posting.claims.pending():
            approve_claim(by=self.charge, claim=claim)
        return taker

    def propose(self, name: str, to: str = "") -> Trade | None:
        member = self.unit.memberships.get(person=self.people[name])
        own_shift = self.shift_of(member.person, 3 * DAY)
        trades = Trades.for_own_shift(member, own_shift, self.now)
        wanted = {to} if to else self.people.keys() - VISITOR_PERSONAS
        for match in trades.best(
            5, [pairing for pairing in trades.pairings if pairing.colleague.person.name in wanted]
        ):
            if not Posting.with_trades.filter(shift=match.theirs).exists():
                asked = match.pairing.colleague.person
                return propose_trade(
                    by=member.person, mine=own_shift, theirs=match.theirs, asked=asked
                )
        return None

    def ask_for_a_long_day(self, name: str) -> None:
        """A day nurse stays on for the first hours of a night, which needs approval."""
        posting = self.post(name, 2 * DAY)
        first_hours, _ = parts_of(posting.shift, posting)
        day_shift = self.shifts.during(posting.starts_at - HOUR, posting.starts_at)
        candidates = day_shift.filter(role=posting.shift.role, postings=None)
        for shift in candidates.exclude(holder__name__in=VISITOR_PERSONAS).order_by("-pk"):
            with suppress(Refusal):
                if shift.holder:
                    claim_posting(by=shift.holder, posting=posting, part=first_hours[1])
                    return
