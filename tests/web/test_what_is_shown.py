"""Pages and texts agree with the schedule, after parts, trades and changes of mind."""

from datetime import time

import pytest

from claims.staff.refusals import Code
from claims.swaps.assignments import cancel_shift, record_trade, retime_shift
from claims.swaps.checks import CHANGED_MEANWHILE, SAME_HOURS
from claims.swaps.models import Claim, Posting
from claims.swaps.new_shifts import add_shift
from claims.swaps.people.leavers import deactivate
from claims.swaps.postings import post_shift
from claims.swaps.trades.actions import accept_trade, propose_trade
from claims.swaps.undo import STILL_YOURS
from tests.support.floor import FRI, MON, NIGHT, SAT, THU, TUE, WED
from tests.support.refusals import refused

SMALL_HOURS, FIRST_HALF = "03:00-07:00", "03:00-05:00"


def left_open(floor, person, *cards):
    """Open, as a poll draws it for a page that has these cards."""
    return floor.browser(person).read(f"/?shown={'+'.join(cards)}")


@pytest.fixture
def small_hours(floor):
    shift = floor.shift(floor.maria, WED, NIGHT)
    return post_shift(by=floor.maria, shift=shift, part=floor.span(THU, SMALL_HOURS), note="Bed 4")


@pytest.fixture
def half_taken(floor, small_hours):
    floor.claim(floor.denise, small_hours, part=floor.span(THU, FIRST_HALF))
    return f"posting-{small_hours.pk}"


class TestAPartOfAPart:
    def test_its_poster_sees_who_took_what_and_what_they_still_work(self, floor, half_taken):
        page = left_open(floor, floor.maria, half_taken)
        assert "Denise Carter works Thu 3a – 5a. Thu 5a – 7a is posted. Still yours until" in page
        assert "Shifts you gave away Thu Mar 4 3a – 5a Denise Carter works it" in mine(
            floor, floor.maria
        )

    def test_the_shifts_page_leads_with_what_the_nurse_still_works(
        self, floor, small_hours, half_taken
    ):
        page = floor.browser(floor.maria).read(f"/shifts/{small_hours.shift_id}/")
        assert "You work Wed 7p – Thu 3a You work Thu 5a – 7a Denise Carter" in page

    def test_others_see_and_are_led_to_what_is_left(self, floor, small_hours, half_taken):
        assert "5a – 7a is open. Partly taken" in left_open(floor, floor.linh, half_taken)
        assert "Claim Thu Mar 4 5a – 7a" in floor.browser(floor.linh).read(f"/p/{small_hours.pk}/")

    def test_its_winner_keeps_the_note_and_sees_a_night(self, floor, half_taken):
        assert "Picked up from Maria Lopez Bed 4" in mine(floor, floor.denise)
        assert "sky night" in floor.browser(floor.denise).get("/mine/").text

    def test_undone_it_is_one_shift_and_one_posting(self, floor, small_hours, half_taken):
        floor.undo(floor.denise, small_hours)

        assert floor.roster() == ["Maria Lopez: Wed Mar 3 7p – Thu 7a"]
        assert left_open(floor, floor.linh, half_taken).count("Claim Thu Mar 4 3a – 7a") == 1
        assert "Withdrawn" not in left_open(floor, floor.maria, half_taken)
        assert "Everything is entered" in floor.browser(floor.grace).read(floor.url("to-enter/"))
        for piece in floor.unit.shifts.all():
            assert "7p – Thu 7a" in floor.browser(floor.linh).read(f"/shifts/{piece.pk}/")

    def test_an_old_number_never_takes_more_than_it_named(self, floor, small_hours, half_taken):
        rest = small_hours.rest.get()
        floor.undo(floor.denise, small_hours)

        floor.reply(floor.linh, f"TAKE {rest.number}")

        assert floor.roster() == [
            "Maria Lopez: Wed Mar 3 7p – Thu 5a",
            "Linh Nguyễn: Thu Mar 4 5a – 7a",
        ]


def mine(floor, person):
    return floor.browser(person).read("/mine/")


def test_a_break_is_counted_once_for_a_stretch_in_pieces(floor):
    floor.rules(unpaid_break_minutes=30, break_after_hours=5)
    floor.shift(floor.denise, TUE, "07:00-13:00"), floor.shift(floor.denise, TUE, "13:00-19:00")
    floor.post(floor.maria, FRI)

    assert "11.5 h → 23 h" in left_open(floor, floor.denise)


def test_while_two_hours_wait_ten_stay_open_and_approving_names_the_two(floor):
    floor.shift(floor.denise, WED, NIGHT)
    posting = floor.post(floor.maria)
    claim = floor.claim(floor.denise, posting, part=floor.span(WED, "17:00-19:00"))

    assert "Claim Wed Mar 3 7a – 5p" in left_open(floor, floor.linh)
    assert "Denise Carter claimed" in mine(floor, floor.maria)
    page = floor.browser(floor.grace).tap(floor.url(f"requests/{claim.request_number}/approve/"))
    assert "Approved. Denise Carter works Wed Mar 3 5p – 7p." in page


def test_posting_the_end_of_a_shift_without_choosing_hours_asks_for_them(floor):
    shift = floor.shift(floor.maria, MON)

    page = floor.browser(floor.maria).tap(f"/shifts/{shift.pk}/options/", {"seen": shift.state})

    assert "This shift has started, so choose which hours to post." in page
    assert not floor.unit.postings.exists()


def test_late_in_a_shift_the_hours_that_can_be_posted_are_not_folded_away(floor):
    shift = floor.shift(floor.maria, MON)
    floor.set_clock(floor.at(MON, "15:10"))

    page = floor.browser(floor.maria).read(f"/shifts/{shift.pk}/options/")

    assert "5p – 7p · 2 h" in page
    assert "Other hours" not in page


def test_the_last_four_hours_of_a_shift_with_a_half_hour_can_be_posted(floor):
    shift = floor.shift(floor.maria, WED, "19:00-07:30")

    assert "3:30a – 7:30a · 4 h" in floor.browser(floor.maria).read(f"/shifts/{shift.pk}/options/")


def test_a_shift_under_way_offers_only_what_is_left(floor):
    posting = floor.vacancy(MON)

    assert "Claim Mon Mar 1 9a – 7p" in left_open(floor, floor.denise)
    assert "7a – 8a" not in floor.browser(floor.denise).read(f"/postings/{posting.pk}/parts/")


def test_its_poster_sees_whom_they_named(floor):
    post_shift(by=floor.maria, shift=floor.shift(floor.maria), only_to=[floor.linh, floor.denise])

    for page in [left_open(floor, floor.maria), mine(floor, floor.maria)]:
        assert "Posted to Denise Carter, Linh Nguyễn." in page


def test_a_shift_that_was_claimed_and_then_canceled_says_so(floor):
    posting = floor.post(floor.maria)
    floor.claim(floor.denise, posting)
    cancel_shift(by=floor.grace, shift=posting.shift)

    floor.reply(floor.linh, f"TAKE {posting.number}")

    assert "was canceled" in floor.text(floor.linh)
    assert "Canceled" in left_open(floor, floor.linh, f"posting-{posting.pk}")


class TestTrades:
    def offer(self, floor, shift, to, day):
        theirs = floor.shift(to, day)
        return propose_trade(by=shift.holder, mine=shift, theirs=theirs, asked=to)

    def test_of_two_offers_one_is_traded_and_the_other_is_off_and_told(self, floor):
        shift = floor.shift(floor.maria, WED)
        first, second = (self.offer(floor, shift, to, FRI) for to in (floor.denise, floor.linh))
        floor.clear_texts()

        accept_trade(by=floor.denise, trade=first)

        assert "7a – 7p Traded" in left_open(floor, floor.maria, f"trade-{first.pk}")
        assert "7a – 7p Not traded" in left_open(floor, floor.linh, f"trade-{second.pk}")
        assert "has ended" in floor.text(floor.linh)

    def test_one_that_waits_for_approval_shows_both_halves(self, floor):
        floor.rules(overtime="review", overtime_after_hours=12)
        floor.shift(floor.denise, THU)
        trade = self.offer(floor, floor.shift(floor.maria, TUE, "07:00-20:00"), floor.denise, SAT)
        floor.clear_texts()

        assert accept_trade(by=floor.denise, trade=trade).status == Claim.Status.PENDING

        assert "Denise Carter would take it in trade for Sat Mar 6" in mine(floor, floor.maria)
        assert "Maria Lopez would take it in trade for Tue Mar 2" in mine(floor, floor.denise)
        told = " ".join(floor.texts(floor.maria))
        assert ("Tue Mar 2" in told, "Sat Mar 6" in told) == (True, True)

    def test_a_shift_that_was_picked_up_and_traded_names_whom_it_came_from(self, floor):
        posting = floor.post(floor.linh, FRI)
        floor.claim(floor.denise, posting)
        posting.shift.refresh_from_db()
        marias = floor.shift(floor.maria, WED)
        trade = propose_trade(by=floor.maria, mine=marias, theirs=posting.shift, asked=floor.denise)

        accept_trade(by=floor.denise, trade=trade)

        assert "Traded with Denise Carter" in mine(floor, floor.maria)
        assert "Traded with Maria Lopez" in mine(floor, floor.denise)

    def test_two_shifts_with_the_same_hours_cannot_be_traded(self, floor):
        shift = floor.shift(floor.maria)
        other = floor.shift(floor.denise)
        with refused(Code.BAD_INPUT, saying=SAME_HOURS):
            record_trade(by=floor.grace, shift=shift, other=other)


class TestWhoIsTold:
    def test_someone_who_has_never_signed_in_is_texted_of_an_added_shift(self, floor):
        hours = {"day": FRI, "start": time(7), "end": time(19)}
        add_shift(by=floor.grace, unit=floor.unit, holder=floor.linh, **hours)

        assert "put you on Fri Mar 5" in floor.text(floor.linh)

    def test_the_charge_nurse_is_warned_of_someone_with_no_phone(self, floor):
        type(floor.linh).objects.filter(pk=floor.linh.pk).update(phone=None)
        form = {"holder": floor.linh.pk, "day": FRI, "start": "07:00", "end": "19:00"}

        page = floor.browser(floor.grace).tap(floor.url("shifts/new/"), form)

        assert "Linh Nguyễn has no phone on file, and has not been told." in page

    def test_the_charge_nurse_is_warned_of_a_leaver_who_is_finishing_a_shift(self, floor):
        shift = floor.shift(floor.denise, MON)
        deactivate(by=floor.pat, member=floor.member(floor.denise))

        page = floor.browser(floor.grace).tap(f"/shifts/{shift.pk}/cancel/", {"seen": shift.state})

        assert "Denise Carter has not been told. We cannot text someone who has left" in page
        assert floor.texts(floor.denise) == []

    def test_with_no_twilio_no_page_says_that_anyone_was_texted(self, floor, settings):
        settings.SENDERS = {"sms": "notifications.channels.sms.console.ConsoleSender"}
        form = {"holder": floor.linh.pk, "day": FRI, "start": "07:00", "end": "19:00"}
        floor.choose(floor.linh, welcomed=False)
        linh, grace = floor.browser(floor.linh), floor.browser(floor.grace)

        page = grace.tap(floor.url("shifts/new/"), form)
        floor.work()

        assert "Texts are not set up, so Linh Nguyễn has not been told." in page
        assert "Not texted" in grace.read(floor.url("status/"))
        assert "turn on notifications" in linh.read("/")


class TestNewTimes:
    def test_a_posting_that_moves_to_another_day_leads_to_its_new_number(self, floor):
        posting = floor.post(floor.maria)

        retime_shift(by=floor.grace, shift=posting.shift, day=FRI, start=time(7), end=time(19))

        card = floor.browser(floor.denise).tap(f"/postings/{posting.number}/claim/")
        assert f"Fri Mar 5 7a – 7p is open as number {posting.number + 1}." in card
        page = left_open(floor, floor.denise, f"posting-{posting.number}")
        assert "Fri Mar 5 7a – 7p is open." in page
        assert "Canceled" not in page
        assert floor.text(floor.maria).endswith("It is still posted.")

    def test_an_undo_that_comes_after_them_says_that_the_claim_stands(self, floor):
        posting = floor.post(floor.maria)
        floor.claim(floor.denise, posting)
        shift = floor.denise.shifts.get()
        retime_shift(by=floor.grace, shift=shift, day=WED, start=time(7), end=time(15))

        with refused(Code.CHANGED, saying=STILL_YOURS):
            floor.undo(floor.denise, posting)


def test_post_on_a_page_left_open_says_that_the_shift_has_changed_hands(floor):
    posting, denise = floor.post(floor.maria), floor.browser(floor.denise)
    floor.claim(floor.denise, posting)
    path = f"/shifts/{posting.shift_id}/"
    form = denise.form(path, f"{path}post/")
    floor.undo(floor.denise, posting)

    assert CHANGED_MEANWHILE in denise.tap(f"{path}post/", form)


def test_hours_back_on_offer_under_an_earlier_number_are_not_reported_as_covered(floor):
    def take(person, hours):
        [posting] = Posting.with_trades.filter(status="open").overlapping(floor.span(WED, hours))
        floor.claim(person, posting, part=floor.span(WED, hours))
        return posting

    floor.post(floor.maria)
    first = take(floor.denise, "07:00-11:00")
    take(floor.linh, "15:00-19:00")
    floor.undo(floor.denise, first)
    take(floor.denise, "07:00-11:00")
    floor.undo(floor.grace, take(floor.grace, "11:00-15:00"))

    assert "Open shifts filled None yet" in floor.browser(floor.grace).read(floor.url("report/"))
