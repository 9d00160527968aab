"""A manager can undo any change to a shift, as long as nobody has acted on those hours since."""

from datetime import time
from decimal import Decimal

import pytest

from claims.floating.floats import float_nurse
from claims.floating.low_census import call_back, send_home
from claims.roster.leave import set_leave
from claims.roster.models import Leave, Shift
from claims.staff.changes import OPERATOR
from claims.staff.refusals import Code
from claims.staff.units import role_named
from claims.swaps.absences.sick_calls import record_sick_call
from claims.swaps.assignments import assign_shift, cancel_shift, record_trade, retime_shift
from claims.swaps.filling.vacancies import set_incentive
from claims.swaps.models import Away
from claims.swaps.people.leavers import deactivate, offboard
from claims.swaps.time_zones import correct_time_zone
from claims.time_off.actions import approve_days_off, ask_for_days_off, set_days_off_requests
from claims.undoing.actions import UndoPlan
from notifications.database import database_now
from tests.support.floor import FRI, MON, NIGHT, THU, TUE, WED, forms_on, words
from tests.support.refusals import refused

MARIAS_DAY = ["Maria Lopez: Wed Mar 3 7a – 7p"]


@pytest.fixture
def grace(floor):
    return floor.browser(floor.grace)


@pytest.fixture
def sam(floor):
    role_named(floor.other_unit, "RN")
    return floor.supervisor()


def tap_undo(browser, response):
    """Tap the Undo button on a page, and return the page that follows."""
    [(path, form)] = [found for found in forms_on(response.text).items() if "/history/" in found[0]]
    return browser.post(path, form, follow=True)


def undo_what_is_possible(floor, event, **options):
    return floor.undo_change(event, seen=UndoPlan(event, database_now()).seen, **options)


class TestRightAfterAChange:
    def test_a_canceled_shift_is_restored_in_one_tap_and_its_nurse_is_told(self, floor, grace):
        shift = floor.shift(floor.maria)
        canceled = grace.post(f"/shifts/{shift.pk}/cancel/", follow=True)

        page = words(tap_undo(grace, canceled))

        assert "Undone. Maria Lopez works Wed Mar 3 7a – 7p again." in page
        assert floor.roster() == MARIAS_DAY
        assert floor.texts(floor.maria)[-1].endswith("Wed Mar 3 7a-7p (RN) after all.")

    def test_after_a_wrong_tap_on_accepted_the_right_nurse_gets_the_incentive(self, floor, grace):
        floor.fill(order="seniority", incentives=True)
        for year, nurse in enumerate([floor.denise, floor.maria, floor.linh, floor.grace], 2001):
            floor.employ(nurse, f"{year}-01-01")
        posting = floor.vacancy()
        set_incentive(by=floor.grace, posting=posting, label="Bonus", amount=Decimal(200))
        calls = f"/postings/{posting.number}/calls/"

        def log(person, outcome):
            return grace.post(calls, {"person": person.pk, "outcome": outcome}, follow=True)

        tap_undo(grace, log(floor.denise, "accepted"))
        assert floor.denise.pk not in posting.answers()
        log(floor.denise, "no answer")
        log(floor.maria, "accepted")

        assert floor.roster() == MARIAS_DAY
        assert floor.texts(floor.maria)[-1].endswith("Bonus $200.")
        assert floor.texts(floor.denise)[-1].endswith("You are not working that shift.")
        assert [won.person for won in floor.unit.incentives.all()] == [floor.maria]

    def test_a_nurse_is_offered_no_such_button(self, floor):
        maria, shift = floor.browser(floor.maria), floor.shift(floor.maria)

        assert "/history/" not in maria.post(f"/shifts/{shift.pk}/post/", follow=True).text

    def test_the_button_leads_back_only_to_this_site(self, floor, grace):
        cancel_shift(by=floor.grace, shift=(shift := floor.shift(floor.maria)))

        response = grace.post(floor.undo_path(), {"next": "//elsewhere.example/"})

        assert response.url == f"/shifts/{shift.pk}/"


def test_history_links_to_the_undo_until_it_is_done(floor, grace):
    cancel_shift(by=floor.grace, shift=(shift := floor.shift(floor.maria)))
    path, pages = floor.undo_path(), [floor.url("history/"), f"/shifts/{shift.pk}/"]
    assert all(f'href="{path}"' in grace.get(page).text for page in pages)

    grace.post(path, grace.form(path, path))

    assert not any(path in grace.get(page).text for page in pages)
    assert "Grace Kim gave Wed Mar 3 7a – 7p back to Maria Lopez." in grace.read(pages[0])
    with refused(Code.ALREADY_DONE):
        floor.undo_change()


class TestWhenSomeoneHasActedSince:
    def test_a_claimed_sick_call_says_who_and_can_still_come_off_the_record(self, floor, grace):
        posting = record_sick_call(by=floor.grace, shift=floor.shift(floor.maria))
        path = floor.undo_path()
        floor.claim(floor.denise, posting)

        page = grace.post(path)
        assert "Denise Carter took Wed Mar 3 7a – 7p" in words(page)
        assert "still be undone Maria Lopez's sick call is removed." in words(page)
        assert "Time off" in grace.read(floor.url("wall/"))
        tap_undo(grace, page)

        assert "Leave" not in grace.read(floor.url("wall/"))
        assert floor.holder(posting) == floor.denise

    def test_the_claim_can_be_undone_too_and_then_the_shift_goes_back(self, floor):
        posting = record_sick_call(by=floor.grace, shift=floor.shift(floor.maria))
        sick_call = floor.last_change()
        floor.claim(floor.denise, posting)
        undo_what_is_possible(floor, sick_call)

        floor.undo_change(floor.last_change("claimed"))
        assert floor.status(posting) == "open"
        floor.undo_change(sick_call)

        assert (floor.roster(), floor.unit.postings.live().count()) == (MARIAS_DAY, 0)

    def test_the_hours_that_nobody_took_go_back(self, floor):
        posting = record_sick_call(by=floor.grace, shift=floor.shift(floor.maria))
        sick_call = floor.last_change()
        floor.claim(floor.denise, posting, part=floor.span(WED, "07:00-11:00"))

        with refused(Code.CHANGED, naming="Denise Carter"):
            floor.undo_change(sick_call)
        undo_what_is_possible(floor, sick_call)

        assert floor.roster()[1:] == ["Maria Lopez: Wed Mar 3 11a – 7p"]

    def test_a_page_left_open_undoes_nothing_that_it_did_not_show(self, floor):
        posting = record_sick_call(by=floor.grace, shift=floor.shift(floor.maria))
        sick_call = floor.last_change()
        seen = UndoPlan(sick_call, database_now()).seen
        floor.claim(floor.denise, posting, part=floor.span(WED, "07:00-11:00"))

        with refused(Code.CHANGED):
            floor.undo_change(sick_call, seen=seen)

    def test_an_old_change_does_not_undo_a_newer_one_that_looks_the_same(self, floor):
        floor.fill(low_census=True)
        away = send_home(by=floor.grace, shift=(shift := floor.shift(floor.maria)))
        call_back(by=floor.grace, away=away)
        cancel_shift(by=floor.pat, shift=shift)

        with refused(Code.CHANGED, naming="Pat Okafor"):
            undo_what_is_possible(floor, away.event)

    def test_a_trade_goes_back_whole_or_not_at_all(self, floor):
        shift, other = floor.shift(floor.maria), floor.shift(floor.denise, FRI)
        record_trade(by=floor.grace, shift=shift, other=other)
        trade = floor.last_change()
        assign_shift(
            by=floor.grace, shift=other, to=floor.linh, part=floor.span(FRI, "07:00-09:00")
        )

        with refused(Code.CHANGED, naming="Linh Nguyễn"):
            undo_what_is_possible(floor, trade)

    def test_time_off_that_was_recorded_since_stays_and_asks_for_a_reason(self, floor):
        record_sick_call(by=floor.grace, shift=floor.shift(floor.maria))
        sick_call = floor.last_change()
        set_leave(
            by=floor.pat, member=floor.member(floor.maria), first=TUE, last=THU, on_leave=True
        )

        with refused(Code.NEEDS_REASON, naming="Wed Mar 3"):
            floor.undo_change(sick_call)
        floor.undo_change(sick_call, reason="Coming in anyway")

        assert Leave.objects.count() == 3

    def test_a_corrected_time_zone_is_in_the_way(self, floor):
        cancel_shift(by=floor.grace, shift=floor.shift(floor.maria))
        correct_time_zone(by=floor.pat, unit=floor.unit, zone="America/Chicago")

        with refused(Code.CHANGED, naming="Pat Okafor"):
            undo_what_is_possible(floor, floor.last_change())


class TestTheRules:
    def test_a_limit_that_was_passed_all_along_asks_for_no_reason(self, floor):
        floor.shift(floor.maria, TUE, NIGHT)
        record_sick_call(by=floor.grace, shift=(shift := floor.shift(floor.maria)))

        floor.undo_change()

        assert floor.holder(shift) == floor.maria

    def test_work_taken_since_does(self, floor):
        cancel_shift(by=floor.grace, shift=floor.shift(floor.maria))
        canceled = floor.last_change()
        floor.claim(floor.maria, floor.vacancy(TUE, NIGHT))

        with refused(Code.NEEDS_REASON, naming="24 h"):
            floor.undo_change(canceled)

    def test_the_hours_of_someone_who_has_left_come_back_as_an_open_shift(self, floor):
        cancel_shift(by=floor.grace, shift=(shift := floor.shift(floor.maria)))
        deactivate(by=floor.grace, member=floor.member(floor.maria))
        page = floor.browser(floor.grace).read(floor.undo_path())

        floor.undo_change()

        assert "Wed Mar 3 7a – 7p becomes an open shift, because Maria Lopez has left." in page
        assert shift.postings.live().get().giver is None


class TestAPostThatCannotReopen:
    def test_is_withdrawn_if_its_nurse_has_left(self, floor):
        floor.claim(floor.denise, posting := floor.post(floor.maria))
        claimed = floor.last_change()
        deactivate(by=floor.grace, member=floor.member(floor.maria))

        floor.undo_change(claimed)

        postings = posting.shift.postings.order_by("pk").values_list("status", "covered_at")
        assert list(postings) == [("withdrawn", None), ("open", None)]

    @pytest.mark.parametrize("how", ["claimed", "assigned"])
    def test_expires_if_the_shift_has_begun(self, floor, how):
        posting = floor.post(floor.maria)
        floor.set_clock(floor.at(WED, "06:58"))
        if how == "claimed":
            floor.claim(floor.denise, posting)
        else:
            assign_shift(by=floor.grace, shift=posting.shift, to=floor.denise)
        taken = floor.last_change()
        floor.set_clock(floor.at(WED, "07:01"))

        floor.undo_change(taken)

        assert floor.roster() == MARIAS_DAY
        assert list(floor.unit.postings.values_list("status", "covered_at")) == [("expired", None)]


class TestHoursThatHaveGoneBy:
    @pytest.fixture
    def shift(self, floor):
        shift = floor.shift(floor.maria, MON)
        assign_shift(by=floor.grace, shift=shift, to=floor.denise)
        return shift

    def test_go_back_after_a_slip_of_a_few_minutes(self, floor, shift):
        floor.wait(minutes=9)
        floor.undo_change()
        assert floor.roster() == ["Maria Lopez: Mon Mar 1 7a – 7p"]

    def test_stay_with_whoever_worked_them_after_longer(self, floor, shift):
        floor.wait(hours=2)
        floor.undo_change()
        assert floor.roster()[1] == "Denise Carter: Mon Mar 1 9a – 11a"

    def test_go_back_only_as_a_correction_once_the_shift_is_over(self, floor, shift, grace):
        floor.wait(days=1)
        with refused(Code.TOO_LATE):
            floor.undo_change()

        assert 'href="?corrects=1"' in grace.get(floor.undo_path()).text
        tap_undo(grace, grace.get(floor.undo_path(), {"corrects": 1}))

        assert floor.roster() == ["Maria Lopez: Mon Mar 1 7a – 7p"]


class TestFloats:
    def float_part(self, floor, sam, hours="15:00-19:00"):
        part = floor.span(WED, hours)
        return float_nurse(by=sam, shift=floor.shift(floor.maria), to=floor.other_unit, part=part)

    @pytest.mark.parametrize("was_open", [True, False])
    def test_hours_that_were_added_to_it_go_too(self, floor, sam, was_open):
        if was_open:
            floor.shift(None, WED, "15:00-19:00", unit=floor.other_unit)
        before = list(floor.other_unit.shifts.values_list("pk", "holder", "ends_at"))
        away = self.float_part(floor, sam)
        retime_shift(
            by=sam, shift=away.to_shift, day=WED, start=time(15), end=time(21), reason="Busy"
        )
        floor.clear_texts()

        floor.undo_change(away.event, by=sam)

        there = floor.other_unit.shifts.standing()
        assert list(there.values_list("pk", "holder", "ends_at")) == before
        off, back = floor.texts(floor.maria)
        assert "took you off Wed Mar 3 7p-9p" in off
        assert back.endswith("You work Wed Mar 3 7a-7p here on 4 West.")

    def test_the_open_shift_that_it_partly_filled_is_one_posting_again(self, floor, sam):
        posting = floor.vacancy()
        lent = floor.shift(floor.outsider, unit=floor.other_unit)
        floor.also_works_on(floor.unit, floor.outsider)
        float_nurse(by=sam, shift=lent, to=floor.unit, part=floor.span(WED, "07:00-11:00"))

        floor.undo_change(by=sam)

        assert list(floor.unit.postings.live()) == [posting]
        assert floor.roster() == ["Vacant: Wed Mar 3 7a – 7p"]

    def test_an_offboarded_nurses_float_leaves_the_boards(self, floor, sam):
        self.float_part(floor, sam)

        offboard(by=OPERATOR, person=floor.maria)

        browser = floor.browser(sam)
        assert "Floated to" not in browser.read(floor.url("board/"))
        assert "Maria Lopez" not in browser.read("/house/")

    def test_one_that_is_under_way_can_be_ended_after_the_nurse_is_offboarded(self, floor, sam):
        away = self.float_part(floor, sam)
        floor.wait_until(floor.at(WED, "16:00"))
        offboard(by=OPERATOR, person=floor.maria)

        floor.undo_change(away.event, by=sam)

        assert floor.roster()[1:] == ["Vacant: Wed Mar 3 4p – 7p"]
        assert not Away.objects.in_force(database_now()).exists()

    def test_it_takes_access_to_both_units(self, floor, sam, grace):
        away = self.float_part(floor, sam)

        with refused(Code.NOT_YOURS):
            floor.undo_change(away.event)
        assert "scheduler of 5 East can undo this" in grace.read(floor.undo_path(away.event))


class TestLowCensus:
    @pytest.fixture
    def away(self, floor):
        floor.fill(low_census=True)
        return send_home(by=floor.grace, shift=floor.shift(floor.maria, MON), on_call=True)

    def on_call(self, floor):
        shifts = floor.maria.shifts.standing().filter(kind="on call")
        return [floor.unit.clock.time(shift.starts_at) for shift in shifts]

    def test_ending_on_call_is_undone(self, floor, away):
        cancel_shift(by=floor.grace, shift=floor.maria.shifts.get(kind="on call"))
        floor.undo_change()
        assert self.on_call(floor) == ["9a"]
        assert "You are on call Mon Mar 1 9a-7p (RN) after all." in floor.texts(floor.maria)[-1]

    def test_a_call_back_that_was_worked_for_a_while_is_undone_from_now(self, floor, away):
        call_back(by=floor.grace, away=away)
        floor.wait(hours=1)

        floor.undo_change()

        assert floor.roster() == [
            "Maria Lopez: Mon Mar 1 7a – 10a",
            "Maria Lopez: Mon Mar 1 10a – 7p (on call)",
        ]
        call_back(by=floor.grace, away=Away.objects.latest("pk"))
        assert floor.roster() == ["Maria Lopez: Mon Mar 1 7a – 7p"]


class TestApprovedTimeOff:
    @pytest.fixture
    def asked(self, floor):
        set_days_off_requests(by=floor.pat, unit=floor.unit, is_on=True, closes=None)
        return ask_for_days_off(by=floor.maria, unit=floor.unit, first=WED, last=THU)

    def test_waits_again_and_can_be_answered_again(self, floor, asked):
        shift = floor.shift(floor.maria)
        approve_days_off(by=floor.pat, asked=asked, seen=[shift.state])
        floor.clear_texts()

        with refused(Code.NOT_YOURS):
            floor.undo_change()
        floor.undo_change(by=floor.pat)

        waiting, back = floor.texts(floor.maria)
        assert ("is pending again" in waiting, "after all" in back) == (True, True)
        assert (floor.roster(), Leave.objects.count()) == (MARIAS_DAY, 0)
        approve_days_off(by=floor.pat, asked=asked, seen=[shift.state])
        assert "was approved" in floor.text(floor.maria)

    def test_an_answer_that_has_not_gone_yet_is_dropped(self, floor, asked):
        floor.wait_until(floor.at(MON, "23:30"))
        approve_days_off(by=floor.pat, asked=asked)
        floor.work()

        floor.undo_change(by=floor.pat)
        floor.wait(hours=12)

        assert ["pending again" in text for text in floor.texts(floor.maria)] == [True]


def test_one_shift_that_a_schedule_changed_is_undone_on_its_own(floor):
    schedule = "Name,2027-03-03,2027-03-04\nMaria Lopez,{0},\nDenise Carter,,{0}"
    floor.publish(schedule.format("7a-7p"))
    floor.publish(schedule.format("8a-4p"))
    changed = floor.unit.events.get(kind="republished", giver=floor.maria)

    floor.undo_change(changed, by=floor.pat)

    assert floor.roster() == [*MARIAS_DAY, "Denise Carter: Thu Mar 4 8a – 4p"]
    assert not Shift.objects.get(holder=floor.maria).is_as_official
