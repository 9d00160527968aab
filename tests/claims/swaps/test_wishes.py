from datetime import time, timedelta

import pytest

from claims.roster.wishes import wishlist_of
from claims.rules.wishes import DayWishes, Wish, Wishlist
from claims.staff.refusals import Code
from claims.swaps.absences.sick_calls import record_sick_call
from claims.swaps.assignments import assign_shift
from claims.swaps.people.merging import merge_people
from claims.swaps.people.preferences import set_pattern
from claims.swaps.postings import post_shift
from claims.swaps.trades.actions import propose_trade
from notifications.queue.presence import check_in
from tests.claims.swaps.test_offers import hire, offered
from tests.support.floor import DAY, FRI, MON, NIGHT, SAT, THU, TUE, WED
from tests.support.refusals import refused

EXTRA, CANNOT, NONE = Wish.EXTRA, Wish.CANNOT, Wish.NONE


def wishes_on(person, day):
    return wishlist_of(person, day, day).on(day)


def test_of_thirteen_the_available_nurse_is_asked_first_and_the_unavailable_never(floor):
    cannot, *rest, last = nurses = hire(floor, 13)
    for day in (TUE, THU, FRI):
        floor.shift(last, day)  # it would be overtime, and a fourth day in a row
    floor.wish(last, WED, "extra")
    floor.wish(cannot, WED, "cannot")

    posting = floor.post(floor.maria)

    assert offered(floor, nurses) == [*rest[:4], last]
    floor.wait_until(floor.at(WED, "06:00"))
    assert offered(floor, nurses) == rest[4:]
    assert floor.claim(cannot, posting).status == "held"


@pytest.mark.parametrize(
    ("hours", "day", "wish"),
    [
        (DAY, WED, EXTRA),
        ("15:00-23:00", WED, EXTRA),
        (NIGHT, WED, CANNOT),
        ("23:00-07:00", WED, CANNOT),
        ("03:00-07:00", THU, CANNOT),
        ("03:00-07:00", WED, NONE),
        (NIGHT, TUE, NONE),
        ("07:00-07:00", WED, CANNOT),
    ],
)
def test_a_wish_is_for_the_day_or_for_the_night_that_begins_that_evening(floor, hours, day, wish):
    wishlist = Wishlist(dates={WED: DayWishes(EXTRA, CANNOT)})

    assert wishlist.about(floor.span(day, hours), floor.unit.clock) == wish


@pytest.mark.parametrize("how", ["posted", "open", "traded"])
def test_the_morning_hours_of_a_night_belong_to_the_night_on_which_it_began(floor, how):
    off_that_night, off_next_day = nurses = hire(floor, 2)
    floor.wish(off_that_night, WED, "cannot", "nights")
    floor.wish(off_next_day, THU, "cannot")
    night, part = floor.shift(floor.maria, WED, "20:00-08:00"), floor.span(THU, "06:00-08:00")

    if how == "posted":
        post_shift(by=floor.maria, shift=night, part=part)
    else:
        assign_shift(by=floor.grace, shift=night, to=floor.linh, part=part)
        piece = floor.linh.shifts.get()
    if how == "open":
        record_sick_call(by=floor.grace, shift=piece)
    for nurse in nurses if how == "traded" else ():
        propose_trade(by=floor.linh, mine=piece, theirs=floor.shift(nurse, SAT), asked=nurse)

    assert offered(floor, nurses) == [off_next_day]


def test_availability_changes_one_half_of_the_day_at_a_time(floor):
    for wish, half, leaves in [
        ("extra", "days", (EXTRA, NONE)),
        ("cannot", "nights", (EXTRA, CANNOT)),
        ("cannot", "days", (CANNOT, CANNOT)),
        ("none", "nights", (CANNOT, NONE)),
        ("none", "both", (NONE, NONE)),
    ]:
        floor.wish(floor.denise, WED, wish, half)
        assert wishes_on(floor.denise, WED) == leaves
        with refused(Code.ALREADY_DONE):
            floor.wish(floor.denise, WED, wish, half)
    assert not floor.denise.wishes.exists()


def test_a_date_overrides_the_weekly_pattern_even_to_say_nothing(floor):
    floor.choose(floor.denise, wants_offers=True)
    set_pattern(by=floor.denise, pattern={WED.weekday(): DayWishes(CANNOT, CANNOT)})
    floor.post(floor.maria, WED)
    floor.post(floor.maria, WED + timedelta(weeks=1))
    floor.wait(hours=1)
    assert floor.texts(floor.denise) == []

    floor.wish(floor.denise, WED, "none")

    floor.work("wake_idle_offers")
    assert "Wed Mar 3" in floor.text(floor.denise)


def test_a_wish_for_a_day_that_has_gone_is_refused(floor):
    with refused(Code.TOO_LATE, naming="Sun Feb 28"):
        floor.wish(floor.denise, MON - timedelta(days=1), "extra")
    assert floor.wish(floor.denise, MON, "extra") == (EXTRA, EXTRA)


def test_a_waiting_offer_is_dropped_once_the_nurse_is_unavailable(floor, twilio):
    floor.choose(floor.linh, wants_offers=True)
    twilio.stop()
    floor.post(floor.maria)
    floor.wait(minutes=1)

    floor.wish(floor.linh, WED, "cannot")

    twilio.start()
    floor.wait(minutes=10)
    assert floor.texts(floor.linh) == []


def test_availability_applies_on_all_units_and_through_a_merge(floor):
    second = floor.hire("Denise C", unit=floor.other_unit)
    floor.also_works_on(floor.other_unit, floor.pat, access=3)
    floor.choose(floor.denise, wants_offers=True)
    floor.wish(second, WED, "cannot"), floor.wish(second, THU, "cannot")
    floor.wish(floor.denise, THU, "extra")

    merge_people(by=floor.pat, kept=floor.denise, absorbed=second)

    floor.post(floor.maria, WED), floor.post(floor.maria, THU)
    assert "Thu Mar 4" in floor.text(floor.denise)


def test_a_trade_for_an_unavailable_day_is_shown_but_not_texted(floor):
    floor.wish(floor.denise, WED, "cannot")
    mine, theirs = floor.shift(floor.maria, WED), floor.shift(floor.denise, SAT)

    propose_trade(by=floor.maria, mine=mine, theirs=theirs, asked=floor.denise)

    assert floor.texts(floor.denise) == []
    assert "Maria Lopez offered you" in floor.browser(floor.denise).read("/")
    for wish in ("none", "extra"):
        floor.wish(floor.denise, WED, wish)
        floor.work("wake_idle_offers")
    assert "Maria Lopez offers you" in floor.text(floor.denise)


def test_the_list_of_who_could_stay_over_says_who_cannot(floor):
    floor.shift(floor.denise, MON, NIGHT)
    floor.wish(floor.denise, TUE, "cannot")

    posting = record_sick_call(by=floor.grace, shift=floor.shift(floor.maria, TUE))

    page = floor.browser(floor.grace).read(f"/p/{posting.number}/")
    assert "could stay late Denise Carter Unavailable Until" in page


class TestASickCallAtHalfPastFour:
    @pytest.fixture
    def shift(self, floor):
        shift = floor.shift(floor.maria, TUE)
        floor.choose(floor.denise, wants_offers=True)
        floor.choose(floor.linh, wants_offers=True)
        floor.wish(floor.linh, TUE, "extra")
        floor.wait_until(floor.at(TUE, "04:30"))
        return shift

    def test_it_wakes_those_who_allowed_that_and_not_those_who_are_only_available(
        self, floor, shift
    ):
        floor.browser(floor.denise).tap("/me/offers/", {"choice": "wake"})

        posting = record_sick_call(by=floor.grace, shift=shift)

        assert f"TAKE {posting.number}" in floor.text(floor.denise)
        floor.reply(floor.denise, f"TAKE {posting.number}")
        assert "Confirmed" in floor.text(floor.denise)
        floor.wait(hours=3)
        assert floor.texts(floor.linh) == []
        assert "Denise Carter took" in floor.text(floor.grace)

    def test_it_does_not_wake_a_nurse_for_an_unavailable_day(self, floor, shift):
        floor.choose(floor.denise, wake_for_urgent=True)
        floor.wish(floor.denise, TUE, "cannot", "days")

        record_sick_call(by=floor.grace, shift=shift)

        assert floor.texts(floor.denise) == []

    def test_with_nobody_to_text_the_charge_nurse_is_told_at_once(self, floor, shift):
        check_in()
        page = floor.browser(floor.grace).tap(f"/shifts/{shift.pk}/sick/")

        assert (
            "We can't text anyone right now. Call Linh Nguyễn first. "
            "The next text goes out Tue Mar 2 7a."
        ) in page
        assert floor.text(floor.grace).startswith(
            "4 West: We can't text anyone right now about Tue Mar 2 7a-7p (RN). "
            "Call Linh Nguyen first: (202) 555-0103. Texts start Tue Mar 2 7a. See http"
        )
        assert floor.texts(floor.pat) == []  # asleep, and did not take the call

    def test_the_charge_nurse_is_told_once_and_the_texts_then_go_at_the_stated_time(
        self, floor, shift
    ):
        record_sick_call(by=floor.grace, shift=shift)
        floor.clear_texts()
        floor.wish(floor.denise, SAT, "extra")
        floor.work("wake_idle_offers")

        floor.wait_until(floor.at(TUE, "06:59"))
        assert floor.texts(floor.grace) == floor.texts(floor.linh) == []
        floor.wait(minutes=1)
        assert "Urgent: " in floor.text(floor.linh)

    def test_a_charge_nurse_is_not_sent_to_phone_someone_who_is_unavailable_or_off(
        self, floor, shift
    ):
        floor.wish(floor.linh, TUE, "cannot")
        floor.unit.leave.create(person=floor.denise, day=TUE)
        floor.choose(floor.pat, quiet_until=time(4))

        record_sick_call(by=floor.pat, shift=shift)

        assert "(RN). Call Grace Kim first: (202) 555-0105. See http" in floor.text(floor.pat)
