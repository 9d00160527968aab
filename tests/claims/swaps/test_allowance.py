"""However a nurse loops, the texts that they cause in a day are bounded."""

from datetime import timedelta

import pytest

from claims.staff.access.links import invite
from claims.staff.refusals import Code
from claims.swaps import allowance
from claims.swaps.absences.sick_calls import record_sick_call
from claims.swaps.postings import post_shift, withdraw_posting
from tests.support.floor import MON, SAT, WED
from tests.support.refusals import refused


@pytest.fixture(autouse=True)
def a_limit_of_eight(monkeypatch):
    monkeypatch.setattr(allowance, "MOST_TEXTS_A_DAY", 8)


def tap(floor, action, *arguments, **options):
    result = action(*arguments, **options)
    floor.work()
    return result


def test_claiming_and_undoing_stops_for_a_day_and_only_for_that_nurse(floor):
    posting, another = floor.post(floor.maria, SAT), floor.post(floor.maria, WED)
    for _ in range(2):
        tap(floor, floor.claim, floor.denise, posting)
        tap(floor, floor.undo, floor.denise, posting)

    with refused(Code.LIMIT, naming=["8 texts", "Tue Mar 2 9a", "charge nurse"]):
        floor.claim(floor.denise, posting)

    floor.claim(floor.linh, another)
    floor.wait(hours=24)
    floor.claim(floor.denise, posting)
    assert floor.holder(posting) == floor.denise


def test_reposting_an_urgent_shift_cannot_buzz_the_floor_without_end(floor):
    for number in range(4):
        floor.hire(f"Nurse {number}", offers=True)
    shift = floor.shift(floor.maria, MON, "11:00-19:00")

    for _ in range(3):
        posting = tap(floor, post_shift, by=floor.maria, shift=shift)
        tap(floor, withdraw_posting, by=floor.maria, posting=posting)

    with refused(Code.LIMIT, naming="8 texts"):
        tap(floor, post_shift, by=floor.maria, shift=shift)

    assert len(floor.twilio.sent) == 12


def test_ordinary_offers_and_a_charge_nurses_work_do_not_count(floor):
    for number in range(5):
        floor.hire(f"Nurse {number}", offers=True)
    for day in range(3):
        tap(floor, floor.post, floor.grace, WED + timedelta(days=day))
    for nurse, hours in [(floor.maria, "11:00-19:00"), (floor.denise, "12:00-19:00")]:
        tap(floor, record_sick_call, by=floor.grace, shift=floor.shift(nurse, MON, hours))
    assert len(floor.twilio.sent) > 25

    for day in range(2):
        tap(floor, floor.post, floor.grace, SAT + timedelta(days=day))

    floor.grace.refresh_from_db()
    assert floor.grace.paused_until is None


def test_one_person_is_invited_at_most_five_times_a_day(floor):
    def invite_maria():
        invite(by=floor.pat, unit=floor.unit, members=[floor.member(floor.maria)])

    for _ in range(5):
        invite_maria()

    with refused(Code.LIMIT, naming="5 invitations"):
        invite_maria()
