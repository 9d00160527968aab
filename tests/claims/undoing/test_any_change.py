"""Any manager's change, followed by its undo, leaves the floor as it was."""

import os
from collections import Counter
from contextlib import suppress
from datetime import timedelta
from io import StringIO
from random import Random

import pytest
from django.core.management import call_command
from django.db.models import F

from claims.crews.charge import make_charge
from claims.crews.needs import adjust_need, record_sick_call_without_cover
from claims.floating.call_ins import call_in
from claims.floating.floats import float_nurse
from claims.floating.low_census import call_back, send_home
from claims.records.placement import Part
from claims.records.to_enter import write_differences
from claims.roster.leave import set_leave
from claims.roster.models import Adjustment, DaysOff, Leave, Shift
from claims.roster.parts import parts_of
from claims.staff.changes import collect_events
from claims.staff.formats.local_time import Span
from claims.staff.models import Membership
from claims.staff.refusals import Refusal
from claims.staff.units import role_named
from claims.swaps import assignments, postings
from claims.swaps.absences.call_offs import accept_call_off, call_off
from claims.swaps.absences.sick_calls import record_sick_call
from claims.swaps.approvals import approve_claim
from claims.swaps.filling.incentives import standing_incentives
from claims.swaps.filling.vacancies import set_incentive
from claims.swaps.models import Away, CallOff, Claim, Posting
from claims.swaps.new_shifts import add_shift
from claims.swaps.people.roles import correct_shift_roles, shifts_in_former_role
from claims.time_off import actions as time_off
from claims.undoing.actions import undo_to_offer
from notifications.database import database_now
from tests.support import promises
from tests.support.floor import DAY, MON, NIGHT, THU, TUE, WED, times

SEEDS = range(*map(int, os.environ.get("UNDO_SEEDS", "0-1").split("-")))
STEPS = 45
REASON = "Agreed"


class NothingToChange(Exception):
    pass


class Manager:
    """Each public method makes one kind of change, to something drawn by lot."""

    def __init__(self, floor, seed):
        self.floor, self.dice, self.by = floor, Random(seed), floor.supervisor(level="admin")
        self.units, self.nurses = (
            [floor.unit, floor.other_unit],
            [floor.maria, floor.denise, floor.linh],
        )
        role_named(floor.other_unit, "RN")
        floor.also_works_on(floor.other_unit, floor.linh)
        floor.fill(low_census=True, incentives=True)
        time_off.set_days_off_requests(by=floor.pat, unit=floor.unit, is_on=True, closes=None)
        for nurse, day, hours in [
            (floor.maria, MON, DAY),
            (floor.maria, WED, NIGHT),
            (floor.denise, TUE, NIGHT),
            (floor.denise, WED, DAY),
            (floor.linh, THU, DAY),
        ]:
            floor.shift(nurse, day, hours)
        for day, hours in [(WED, NIGHT), (TUE, DAY)]:
            posting = floor.vacancy(day, hours)
            set_incentive(by=self.by, posting=posting, label="Bonus", amount=100)
        floor.claim(floor.linh, posting)

    def _any(self, rows):
        if not (found := list(rows.order_by("pk"))):
            raise NothingToChange
        return self.dice.choice(found)

    def _shift(self, **which):
        return self._any(Shift.objects.standing().filter(ends_at__gt=database_now(), **which))

    def _held(self):
        return self._shift(holder__isnull=False)

    def _part(self, shift, whole=None):
        parts = [part for side in parts_of(shift, whole or shift, database_now()) for part in side]
        return self.dice.choice([None, self.dice.choice(parts or [None])])

    def _new_hours(self):
        start, end = times(self.dice.choice([DAY, NIGHT, "11:00-15:00"]))
        day = self.dice.choice([TUE, WED, THU])
        return {
            "by": self.by,
            "unit": self.dice.choice(self.units),
            "day": day,
            "start": start,
            "end": end,
        }

    def _away(self):
        return self._any(Away.objects.in_force(database_now()).filter(to_unit=None))

    def _open_posting(self):
        return self._any(Posting.objects.claimable(database_now()))

    def assign(self):
        shift, to = self._shift(), self.dice.choice(self.nurses)
        assignments.assign_shift(
            by=self.by, shift=shift, to=to, part=self._part(shift), reason=REASON
        )

    def trade(self):
        shift = self._held()
        other = self._shift(holder__isnull=False, unit=shift.unit)
        assignments.record_trade(by=self.by, shift=shift, other=other, reason=REASON)

    def retime(self):
        shift = self._shift()
        start, end = (
            shift.unit.clock.local(moment + timedelta(hours=self.dice.choice([-2, 0, 1])))
            for moment in Span.of(shift)
        )
        hours = {"day": start.date(), "start": start.time(), "end": end.time()}
        assignments.retime_shift(by=self.by, shift=shift, **hours, reason=REASON)

    def cancel(self):
        never_worked = self.dice.random() < 0.3
        assignments.cancel_shift(by=self.by, shift=self._shift(), never_worked=never_worked)

    def require(self):
        assignments.set_shift_requirements(
            by=self.by, shift=self._shift(requires=[]), requires=["BLS"]
        )

    def add(self):
        add_shift(**self._new_hours(), holder=self.dice.choice(self.nurses), reason=REASON)

    def post_vacancy(self):
        hours = self._new_hours()
        bonus = {"label": "Bonus", "amount": 200} if hours["unit"] == self.floor.unit else {}
        postings.post_vacancy(**hours, role=role_named(hours["unit"], "RN"), count=2, **bonus)

    def post_for(self):
        shift = self._shift()
        postings.post_shift(by=self.by, shift=shift, part=self._part(shift), note="For a nurse")

    def post_unlisted(self):
        postings.post_unlisted_shift(**self._new_hours(), holder=self.dice.choice(self.nurses))

    def withdraw(self):
        posting = self._open_posting()
        postings.withdraw_posting(
            by=self.by, posting=posting, part=self._part(posting.shift, posting)
        )

    def sick_call(self):
        record_sick_call(by=self.by, shift=self._held(), never_came=self.dice.random() < 0.3)

    def accept_call_off(self):
        request = self._any(CallOff.objects.waiting(database_now()))
        accept_call_off(by=self.by, request=request, unit=request.unit)

    def float_nurse(self):
        shift = self._held()
        [to] = [unit for unit in self.units if unit != shift.unit]
        float_nurse(by=self.by, shift=shift, to=to, part=self._part(shift), reason=REASON)

    def send_home(self):
        send_home(by=self.by, shift=self._held(), on_call=True)

    def call_back(self):
        call_back(by=self.by, away=self._away(), reason=REASON)

    def call_in(self):
        on_call = Shift.objects.standing().filter(kind="on call", holder__isnull=False)
        call_in(by=self.by, shift=self._any(on_call), reason=REASON)

    def make_charge(self):
        make_charge(by=self.by, shift=self._held())

    def adjust_need(self):
        unit, day = self.floor.unit, self.dice.choice([TUE, WED, THU])
        need = {"day": day, "part": Part.DAY, "needed": self.dice.randrange(5)}
        adjust_need(by=self.by, unit=unit, role=role_named(unit, "RN"), **need)

    def sick_call_without_cover(self):
        record_sick_call_without_cover(by=self.by, shift=self._held())

    def set_leave(self):
        member, first = (
            self.floor.member(self.dice.choice(self.nurses)),
            self.dice.choice([TUE, WED]),
        )
        on_leave = not member.person.leave.filter(
            unit=member.unit, day__range=(first, THU)
        ).exists()
        set_leave(by=self.by, member=member, first=first, last=THU, on_leave=on_leave)

    def approve_time_off(self):
        asked = self._any(DaysOff.objects.filter(status="waiting"))
        seen = self.floor.shifts_shown_with(asked)
        cancel = [state for state in seen if self.dice.random() < 0.3]
        time_off.approve_days_off(by=self.by, asked=asked, seen=seen, cancel=cancel)

    def approve_swap(self):
        """An undo does not bring back the request, so the claim counts as part of the change."""
        posting, nurse = self._open_posting(), self.dice.choice(self.nurses)
        self.floor.rules(review_all=True)
        try:
            claim = self.floor.claim(nurse, posting)
        finally:
            self.floor.rules(review_all=False)
        if claim.status != "pending":
            raise NothingToChange
        approve_claim(by=self.by, claim=claim, reason=REASON)

    def correct_roles(self):
        """A nurse's role is changed by mistake, with their shifts, and then set right."""
        member = self.floor.member(self.dice.choice(self.nurses))
        record, right_role = Membership.objects.filter(pk=member.pk), member.role
        member.role = role_named(member.unit, "LPN")
        if not (shifts := shifts_in_former_role(member, right_role.name, database_now())):
            raise NothingToChange
        record.update(role=member.role)
        seen = [shift.state for shift in shifts]
        correct_shift_roles(by=self.by, member=member, role=right_role.name, seen=seen)
        record.update(role=right_role)

    def meanwhile(self):
        """The rest of the floor does something, which is not undone."""
        nurse, day = self.dice.choice(self.nurses), self.dice.choice([TUE, WED, THU])
        match self.dice.randrange(6):
            case 0:
                self.floor.claim(nurse, self._open_posting())
            case 1:
                shift = self._held()
                postings.post_shift(by=shift.holder, shift=shift, part=self._part(shift))
            case 2:
                time_off.ask_for_days_off(by=nurse, unit=self.floor.unit, first=day, last=day)
            case 3:
                set_incentive(by=self.by, posting=self._open_posting(), label="Bonus", amount=120)
            case 4:
                self.floor.wait(minutes=self.dice.choice([20, 200]))
            case 5:
                shift = self._held()
                call_off(by=shift.holder, shift=shift)


CHANGES = [name for name in vars(Manager) if not name.startswith("_") and name != "meanwhile"]


def the_floor(units):
    now, exports, to_enter = database_now(), StringIO(), StringIO()
    for unit in units:
        call_command("export_roster", unit=unit.name, stdout=exports)
        write_differences(unit, to_enter)
    terms = ["giver", "note", "absent", "incentive_amount", "wants_trade"]
    on_offer, won = Posting.objects.claimable(now), Counter()
    for share in standing_incentives(now - timedelta(days=7)):
        won[share.person_id, share.goes_with, share.label] += share.amount
    return {
        "export": set(exports.getvalue().splitlines()),
        "to enter": {
            tuple(line.removesuffix(",floor").rstrip(",").split(","))
            for line in to_enter.getvalue().splitlines()
            if line[0].isdigit()
        },
        "postings": set(on_offer.values_list("pk", "shift", "starts_at", "ends_at", *terms)),
        "time off": set(Leave.objects.values_list("unit", "person", "day", "from_file")),
        "requests": set(DaysOff.objects.values_list("pk", "status", "leave_from")),
        "shifts": set(Shift.objects.standing().values_list("pk", "workday", "requires__0")),
        "away": set(Away.objects.in_force(now).values_list("pk", "starts_at")),
        "charge": set(Shift.objects.standing().filter(made_charge=F("holder")).values_list("pk")),
        "needs": set(Adjustment.objects.values_list("pk")),
        "incentives": set(won.items()),
    }


def waiting_requests():
    return set(Claim.objects.filter(status="pending"))


@pytest.mark.parametrize("seed", SEEDS)
def test_undo_restores_the_export_the_postings_time_off_and_to_enter(floor, seed):
    manager, undone = Manager(floor, seed), Counter()
    for _ in range(STEPS):
        with suppress(Refusal, NothingToChange):
            manager.meanwhile()
        name, before = manager.dice.choice(CHANGES), the_floor(manager.units)
        requests = waiting_requests()
        try:
            with collect_events() as events:
                getattr(manager, name)()
        except (Refusal, NothingToChange):
            continue
        # Some changes are kept, so that later ones meet floats, pieces and days off. A request
        # that a change ended is not made again, so those changes are kept too.
        if requests - waiting_requests() or manager.dice.random() < 0.35:
            continue

        print(name, [event.sentence for event in events])
        floor.undo_change(undo_to_offer(events), by=manager.by)

        for what, after in the_floor(manager.units).items():
            assert (what, after - before[what], before[what] - after) == (what, set(), set())
        promises.whatever_is_on_offer_is_still_its_holders()
        promises.every_wait_has_its_timer()
        undone[name] += 1

    assert len(undone) >= 4
