"""An incentive is an amount for some hours, and any of those hours carry their share."""

from collections import Counter
from decimal import Decimal

import pytest

from claims.floating.floats import float_nurse
from claims.floating.low_census import call_back, send_home
from claims.roster.models import Shift
from claims.swaps.absences.sick_calls import record_sick_call
from claims.swaps.assignments import assign_shift
from claims.swaps.filling.incentives import standing_incentives
from claims.swaps.filling.vacancies import set_incentive
from claims.swaps.models import Posting
from claims.swaps.postings import post_shift, withdraw_posting
from tests.support.floor import DAY, MON, THU, WED

FIRST, MIDDLE, LAST = "07:00-11:00", "11:00-15:00", "15:00-19:00"


def with_bonus(floor, day=WED, amount=200, posting=None):
    floor.fill(incentives=True, low_census=True)
    posting = posting or floor.vacancy(day)
    set_incentive(by=floor.grace, posting=posting, label="Bonus", amount=Decimal(amount))
    return posting


def won_by_maria(floor, day=WED):
    floor.claim(floor.maria, with_bonus(floor, day))
    floor.clear_texts()
    return floor.maria.shifts.get()


def assign(floor, person, hours=DAY, day=WED, **options):
    part = floor.span(day, hours)
    shift = floor.unit.shifts.standing().overlapping(part).get()
    assign_shift(by=floor.grace, shift=shift, to=person, part=part, **options)


def paid(floor):
    found = Counter()
    for share in standing_incentives(floor.at(MON, "00:00")):
        found[share.won.person.name.split()[0]] += share.amount
    return {name: float(amount) for name, amount in found.items()}


def on_offer():
    postings = Posting.objects.filter(status="open").order_by("starts_at")
    return [float(posting.incentive_amount) for posting in postings]


def the_rest():
    return Posting.objects.get(status="open")


def change(floor, shift, action, **typed):
    return floor.browser(floor.grace).tap(f"/shifts/{shift.pk}/{action}/", typed)


class TestParts:
    def test_three_parts_share_the_amount_to_the_cent(self, floor):
        with_bonus(floor)

        for nurse, hours in [(floor.maria, FIRST), (floor.denise, MIDDLE), (floor.linh, LAST)]:
            assign(floor, nurse, hours)

        assert paid(floor) == {"Maria": 66.66, "Denise": 66.67, "Linh": 66.67}
        assert floor.text(floor.maria).endswith("It is now your shift. Bonus $66.66.")
        grace = floor.browser(floor.grace)
        assert "Incentives $200" in grace.read(floor.url("report/"))
        assert "7a – 11a Bonus $66.66" in grace.read(floor.url("to-enter/"))
        assert "Bonus $66.66" in grace.read(f"/shifts/{floor.maria.shifts.get().pk}/")

    def test_a_nurse_can_take_a_part_and_the_rest_is_offered_with_its_share(self, floor):
        posting, linh = with_bonus(floor), floor.browser(floor.linh)
        assert (path := f"/postings/{posting.number}/parts/") in linh.get("/").text
        assert "7a – 10a · 3 h · $50" in linh.read(path)

        floor.claim(floor.linh, posting, part=floor.span(WED, "07:00-10:00"))
        floor.choose(floor.denise, wants_offers=True)

        assert "Bonus $50." in floor.text(floor.linh)
        assert "10a-7p. Bonus $150." in floor.text(floor.denise)
        assert "Bonus $150" in floor.browser(floor.denise).read("/")

    def test_two_parts_for_one_nurse_are_entered_as_their_sum(self, floor):
        with_bonus(floor)
        assign(floor, floor.maria, FIRST)
        assign(floor, floor.maria, MIDDLE)

        assert ",Bonus,133.33\n" in floor.browser(floor.grace).get(floor.url("to-enter.csv")).text

    def test_the_assign_form_shows_the_share_for_each_choice(self, floor):
        page = floor.browser(floor.grace).read(f"/shifts/{with_bonus(floor).shift_id}/assign/")

        assert "Bonus $200 is for the whole shift" in page
        assert "7a – 10a · 3 h · $50" in page

    def test_a_raise_on_the_rest_adds_nothing_to_hours_that_come_back(self, floor):
        with_bonus(floor)
        assign(floor, floor.maria, "07:00-16:00")
        rest = with_bonus(floor, amount=300, posting=the_rest())
        assert paid(floor) == {"Maria": 150}

        floor.undo_change()

        assert (paid(floor), on_offer()) == ({}, [450])
        floor.claim(floor.denise, rest)
        assert (paid(floor), on_offer()) == ({"Denise": 300}, [150])

    def test_parts_that_rejoin_under_a_new_number_have_the_sum_of_their_shares(self, floor):
        posting = with_bonus(floor)
        floor.claim(floor.maria, posting, part=floor.span(WED, FIRST))
        assign(floor, floor.denise, LAST)

        floor.undo(floor.maria, posting)

        assert on_offer() == [133.33]


class TestAShiftThatIsUnderWay:
    def test_minutes_that_passed_before_anyone_came_go_with_the_first_hours(self, floor):
        posting = with_bonus(floor, MON)  # set at 9a, so it is for 9a to 7p
        floor.wait(hours=1)

        floor.claim(floor.maria, posting, part=floor.span(MON, "07:00-14:00"))

        assert (paid(floor), on_offer()) == ({"Maria": 100}, [100])

    def test_a_request_that_is_taken_back_leaves_the_whole_amount_on_offer(self, floor):
        floor.rules(review_all=True)
        posting = with_bonus(floor, MON)
        floor.wait(hours=1)
        floor.claim(floor.maria, posting)

        floor.undo(floor.maria, posting)

        assert on_offer() == [200]

    def test_a_call_back_gets_the_share_for_the_hours_that_it_fills(self, floor):
        with_bonus(floor, MON)
        shift = floor.shift(floor.maria, MON, "07:00-14:00")
        away = send_home(by=floor.grace, shift=shift, on_call=True)

        call_back(by=floor.grace, away=away)

        assert (paid(floor), on_offer()) == ({"Maria": 100}, [100])
        assert floor.texts(floor.maria)[-1].endswith("Bonus $100.")

    def test_saying_afterward_who_worked_it_gives_them_the_incentive(self, floor):
        with_bonus(floor, MON)
        floor.wait(hours=11)

        assign(floor, floor.maria, day=MON, corrects=True)

        assert paid(floor) == {"Maria": 200}


class TestAWinnerWhoLosesHours:
    def test_hours_that_are_given_away_lose_their_share(self, floor):
        shift = won_by_maria(floor)
        assert "only for the hours that you work" in floor.browser(floor.maria).read(
            f"/shifts/{shift.pk}/"
        )

        floor.claim(floor.linh, post_shift(by=floor.maria, shift=shift, part=floor.span(WED, LAST)))

        assert paid(floor) == {"Maria": 133.33}

    def test_a_nurse_who_is_sent_home_is_told_what_is_left(self, floor):
        shift = won_by_maria(floor, MON)
        floor.wait(hours=5)

        away = send_home(by=floor.grace, shift=shift, on_call=True)

        assert floor.texts(floor.maria)[-1].endswith("Your incentive is now Bonus $100.")
        call_back(by=floor.grace, away=away)
        assert paid(floor) == {"Maria": 200}

    def test_a_sick_call_offers_the_unworked_share_again(self, floor):
        shift = won_by_maria(floor, MON)
        floor.wait(hours=2)

        page = change(floor, shift, "sick")

        assert "gets Bonus $40, not $200. The open hours are offered with Bonus $160." in page
        assert (paid(floor), on_offer()) == ({"Maria": 40}, [160])

    def test_a_sick_call_says_so_if_the_unit_has_turned_incentives_off(self, floor):
        shift = won_by_maria(floor)
        floor.fill(incentives=False)

        assert "Maria Lopez no longer gets Bonus $200." in change(floor, shift, "sick")
        assert on_offer() == [0]

    def test_winning_the_same_hours_again_pays_once_and_an_undo_keeps_the_first_win(self, floor):
        record_sick_call(by=floor.grace, shift=won_by_maria(floor))
        sick_call = floor.last_change()
        assign(floor, floor.maria, reason="Better now.")
        assert paid(floor) == {"Maria": 200}

        floor.undo_change()
        floor.undo_change(sick_call)

        assert paid(floor) == {"Maria": 200}

    def test_reassigned_hours_take_their_share_along(self, floor):
        won_by_maria(floor)

        assign(floor, floor.denise, LAST)

        assert paid(floor) == {"Maria": 133.33, "Denise": 66.67}

    def test_a_recorded_trade_says_that_the_incentive_is_lost(self, floor):
        won, other = won_by_maria(floor), floor.shift(floor.denise, THU)

        page = change(floor, other, "exchange", other=f"{won.pk}:{won.state}")

        assert "The trade is recorded. Maria Lopez no longer gets Bonus $200." in page


@pytest.mark.parametrize(
    ("day", "start", "end", "amount"),
    [
        (THU, "07:00", "19:00", 200),
        (WED, "09:00", "21:00", 200),
        (WED, "07:00", "21:00", 200),
        (WED, "07:00", "16:00", 150),
        (WED, "15:00", "21:00", 100),
    ],
)
def test_new_times_keep_the_incentive_unless_they_are_fewer_hours(floor, day, start, end, amount):
    shifts, changes = [won_by_maria(floor), with_bonus(floor).shift], []

    for shift in shifts:
        page = change(floor, shift, "retime", day=day, start=start, end=end, reason="Agreed")
        assert "Saved." in page
        assert ("Saved. Maria" in page or "Saved. The open hours" in page) == (amount < 200)
        changes.append(floor.last_change())

    assert (paid(floor), on_offer()) == ({"Maria": amount}, [amount])
    for retimed in changes:
        floor.undo_change(retimed)
    assert (paid(floor), on_offer()) == ({"Maria": 200}, [200])


def test_a_float_who_fills_an_open_shift_gets_the_share(floor):
    with_bonus(floor)
    shift = floor.shift(floor.outsider, WED, "07:00-10:00", unit=floor.other_unit)

    float_nurse(by=floor.supervisor(), shift=shift, to=floor.unit)

    assert (paid(floor), on_offer()) == ({"Olive": 50}, [150])
    assert floor.texts(floor.outsider)[-1].endswith("Report there. Bonus $50.")


def test_withdrawing_says_that_it_ends_the_incentive_and_nobody_keeps_it(floor):
    posting, grace = with_bonus(floor), floor.browser(floor.grace)
    floor.claim(floor.maria, posting)
    floor.undo(floor.maria, posting)
    assert "This ends its $200 incentive." in grace.read(path := f"/shifts/{posting.shift_id}/")

    withdraw_posting(by=floor.grace, posting=posting)

    assert "Bonus $200 ended when the post was withdrawn." in grace.read(path)
    floor.claim(floor.maria, post_shift(by=floor.grace, shift=Shift.objects.get()))
    assert paid(floor) == {}


def test_an_earlier_releases_posting_has_its_amount_for_its_own_hours(floor):
    with_bonus(floor)
    Posting.objects.update(incentive_portions=None)

    assign(floor, floor.maria, "07:00-10:00")

    assert (paid(floor), on_offer()) == ({"Maria": 50}, [150])
