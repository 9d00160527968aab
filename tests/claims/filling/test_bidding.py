from datetime import time
from decimal import Decimal

import pytest

from claims.rules.filling import URGENT_WITHIN, Filling
from claims.staff.refusals import Code
from claims.swaps.absences.sick_calls import record_sick_call
from claims.swaps.approvals import deny_claim
from claims.swaps.assignments import assign_shift, retime_shift
from claims.swaps.filling.awards import decide_bids
from claims.swaps.filling.vacancies import set_incentive
from claims.swaps.models import Claim
from claims.swaps.postings import withdraw_posting
from claims.swaps.too_late import AWARDED
from notifications.queue.presence import check_in
from tests.claims.filling.test_order import call
from tests.support.floor import FRI, MON, NIGHT, SAT, SUN, THU, TUE, WED
from tests.support.refusals import refused

LAST_SUNDAY = SUN.replace(month=2, day=28)


@pytest.fixture
def posting(floor, by_seniority):
    """Its bids close at 11 on Monday."""
    floor.fill(bid_minutes=120)
    return floor.vacancy(FRI)


def all_bid(floor, posting, nurses):
    for nurse in nurses:
        floor.claim(nurse, posting)
    floor.wait_until(floor.at(MON, "11:00"))


def test_the_most_senior_bidder_wins_though_they_bid_last(floor, by_seniority, posting, record):
    maria, denise, linh = by_seniority
    floor.choose(linh, wants_offers=True)
    assert "Bids close Mon Mar 1 11a. Reply TAKE" in floor.text(linh)
    page = floor.browser(linh).tap(f"/postings/{posting.number}/claim/")
    floor.reply(denise, f"TAKE {posting.number}")
    floor.reply(floor.grace, f"NO {posting.number}")
    floor.reply(maria, f"take {posting.number}")

    assert "Bid placed." in page
    assert "You bid on Fri Mar 5 7a-7p. The shift is not yours yet." in floor.text(denise)
    assert floor.holder(posting) is None
    floor.wait_until(floor.at(MON, "11:00"))
    decide_bids.run(number=posting.number)

    assert floor.holder(posting) == maria
    assert [sms.to for sms in floor.twilio.sent if "Confirmed" in sms.body] == [maria.phone]
    for loser in (denise, linh):
        assert "You did not get Fri Mar 5 7a-7p. The shift went to someone" in floor.text(loser)
    rows = record(posting, "raised a hand", "declined", "awarded", "not chosen")
    assert [(row["what"], row["name"].split()[0], row["how"]) for row in rows] == [
        ("raised a hand", "Linh", "on the web"),
        ("raised a hand", "Denise", "by text"),
        ("declined", "Grace", "by text"),
        ("raised a hand", "Maria", "by text"),
        ("awarded", "Maria", ""),
        ("not chosen", "Linh", ""),
        ("not chosen", "Denise", ""),
    ]


@pytest.mark.parametrize(
    ("now", "minutes", "starts", "closes"),
    [
        ("09:00", 120, (FRI, "07:00"), (MON, "11:00")),
        ("19:00", 120, (FRI, "07:00"), (TUE, "08:00")),
        ("23:00", 30, (FRI, "07:00"), (MON, "23:30")),
        ("09:00", 2880, (TUE, "19:00"), (TUE, "15:00")),
        ("09:00", 2880, (TUE, "07:00"), (MON, "20:00")),
        ("21:00", 120, (TUE, "07:00"), None),
        ("09:00", 30, (MON, "12:00"), None),
    ],
)
def test_bidding_closes_by_day_and_before_the_shift_is_urgent(floor, now, minutes, starts, closes):
    at = Filling(bid_minutes=minutes).bids_close_at(
        floor.at(MON, now), floor.at(*starts) - URGENT_WITHIN, floor.unit.clock
    )

    assert at == (closes and floor.at(*closes))


def test_a_sick_call_for_days_ahead_is_open_for_bids_like_any_vacancy(floor, posting):
    sick = record_sick_call(by=floor.grace, shift=floor.shift(floor.maria, SAT))

    assert floor.claim(floor.linh, sick).status == "raised"


def test_an_urgent_sick_call_and_a_nurses_posting_stay_first_come(floor, posting):
    sick = record_sick_call(by=floor.grace, shift=floor.shift(floor.maria, TUE))

    for open_posting in (sick, floor.post(floor.maria, WED)):
        assert floor.claim(floor.linh, open_posting).status == "held"


def test_with_no_bids_it_becomes_first_come_and_an_old_bid_button_says_so(floor, posting):
    linh, path = floor.browser(floor.linh), f"/postings/{posting.number}/claim/"
    form = linh.form("/", path)
    floor.wait(hours=2)

    assert "Bidding has closed, and the shift is now first come" in linh.tap(path, form)
    assert floor.claim(floor.linh, posting).status == "held"


def test_a_bid_after_the_close_is_refused_even_if_no_worker_has_run(floor, posting):
    floor.claim(floor.linh, posting)
    floor.set_clock(floor.at(MON, "11:05"))

    with refused(Code.TOO_LATE, saying="going to one of the bidders"):
        floor.claim(floor.maria, posting)
    floor.work()
    with refused(Code.TAKEN, saying=AWARDED):
        floor.claim(floor.maria, posting)
    assert floor.holder(posting) == floor.linh


def test_a_no_after_a_bid_says_that_the_bid_is_withdrawn(floor, posting):
    floor.claim(floor.maria, posting)

    floor.reply(floor.maria, f"NO {posting.number}")

    assert floor.text(floor.maria).endswith("Your bid is withdrawn.")
    assert not posting.group_bids().could_win()


def test_a_bid_is_for_the_whole_shift_once_and_can_be_withdrawn(floor, posting):
    with refused(Code.NOT_OFFERED, saying="only bid on the whole shift"):
        floor.claim(floor.maria, posting, part=floor.span(FRI, "07:00-11:00"))
    floor.claim(floor.maria, posting)
    with refused(Code.ALREADY_DONE):
        floor.claim(floor.maria, posting)
    assert "Pending, not yours yet Fri Mar 5 7a – 7pBid placed" in floor.browser(floor.maria).read(
        "/mine/"
    )

    floor.reply(floor.maria, "UNDO")

    assert "Your bid on Fri Mar 5 7a-7p is withdrawn" in floor.text(floor.maria)
    all_bid(floor, posting, [floor.linh])
    assert floor.holder(posting) == floor.linh
    assert floor.texts(floor.maria) == []


def test_a_bidder_who_no_longer_passes_the_rules_is_told_why(floor, by_seniority, posting):
    floor.claim(floor.maria, posting)
    floor.shift(floor.maria, THU, NIGHT)

    all_bid(floor, posting, [floor.linh])

    assert floor.holder(posting) == floor.linh
    assert "You did not get Fri Mar 5 7a-7p. 24 h straight" in floor.text(floor.maria)


def test_winning_drops_the_nurses_bids_on_shifts_that_clash(floor, posting, record):
    floor.wait(minutes=30)
    later = floor.vacancy(FRI, "11:00-23:00")
    floor.claim(floor.maria, later), floor.claim(floor.linh, later)

    all_bid(floor, posting, [floor.maria])

    assert [row["detail"] for row in record(later, "lowered a hand")] == [
        "Won another shift at that time."
    ]
    floor.wait(hours=1)
    assert floor.holder(later) == floor.linh
    assert len(floor.texts(floor.maria)) == 1


def test_a_sleeper_can_undo_until_ten_minutes_after_waking(floor, by_seniority, posting):
    for nurse in (floor.maria, floor.denise):
        floor.shift(nurse, LAST_SUNDAY, NIGHT)

    all_bid(floor, posting, by_seniority)

    assert f"UNDO {posting.number} by 3:10p" in floor.text(floor.maria)
    assert floor.texts(floor.denise) == []
    floor.wait_until(floor.at(MON, "15:05"))
    assert "You did not get" in floor.text(floor.denise)
    floor.undo(floor.maria, posting)
    assert floor.holder(posting) is None


def test_after_an_undo_it_is_held_for_each_next_bidder_in_turn(floor, by_seniority, posting):
    maria, denise, linh = by_seniority
    floor.choose(floor.grace, wants_offers=True)
    all_bid(floor, posting, by_seniority)
    floor.clear_texts()

    floor.undo(maria, posting)

    with refused(Code.TOO_LATE) as refusal:
        floor.claim(floor.grace, posting)
    assert "11:30a" not in str(refusal.value)  # only bidders are told when the hold ends
    assert "reserved for you until Mon Mar 1 11:30a. It is not yours yet." in floor.text(denise)
    with refused(Code.TOO_LATE, naming="Mon Mar 1 11:30a"):
        floor.claim(linh, posting)
    assert "Reserved for you until" in floor.browser(denise).read("/")
    floor.wait(minutes=30)
    assert "reserved for you until Mon Mar 1 12p" in floor.text(linh)
    assert not [text for text in floor.texts(floor.grace) if "TAKE" in text]
    floor.reply(linh, f"NO {posting.number}")
    assert "is open again. Reply TAKE" in floor.text(floor.grace)
    assert floor.claim(floor.grace, posting).status == "held"


def test_a_winner_who_needs_review_waits_and_if_denied_the_next_can_take_it(floor, posting):
    floor.rules(overtime="review", overtime_after_hours=12)
    floor.fill(straight_time_first=False)
    floor.shift(floor.maria, TUE)
    all_bid(floor, posting, [floor.maria, floor.linh])
    assert "needs the charge nurse's approval" in floor.text(floor.maria)

    deny_claim(by=floor.grace, claim=Claim.objects.get())

    assert "reserved for you" in floor.texts(floor.linh)[-1]
    floor.reply(floor.linh, f"TAKE {posting.number}")
    assert "Confirmed" in floor.text(floor.linh)
    floor.wait(hours=2)
    assert floor.texts(floor.linh) == []


def test_twins_share_their_bids_and_close_together(floor, by_seniority, posting):
    maria, denise, linh = by_seniority
    floor.claim(linh, posting)
    floor.wait(minutes=30)
    twin = floor.vacancy(FRI)

    all_bid(floor, twin, [denise, maria])

    assert {floor.holder(posting), floor.holder(twin)} == {maria, denise}
    assert "You did not get" in floor.text(linh)


def test_bidders_are_told_if_it_is_withdrawn_or_given_to_someone(floor, posting):
    other = floor.vacancy(SAT)
    floor.claim(floor.maria, posting), floor.claim(floor.maria, other)
    floor.claim(floor.linh, other)

    withdraw_posting(by=floor.grace, posting=posting)
    with refused(Code.NEEDS_REASON, naming="Maria Lopez, Denise Carter"):
        assign_shift(by=floor.grace, shift=other.shift, to=floor.linh)
    assign_shift(by=floor.grace, shift=other.shift, to=floor.linh, reason="Preceptor.")

    assert floor.texts(floor.maria) == [
        "4 West: You did not get Fri Mar 5 7a-7p. The shift is no longer available.",
        "4 West: You did not get Sat Mar 6 7a-7p. The shift went to someone else.",
    ]
    assert "put you on" in floor.text(floor.linh)


def test_withdrawing_a_bid_from_an_old_page_does_not_give_back_a_win(floor, posting):
    maria, path = floor.browser(floor.maria), f"/postings/{posting.number}/undo/"
    floor.claim(floor.maria, posting)
    form = maria.form("/", path)
    floor.wait(hours=2)

    assert "you won. Nothing was undone." in maria.tap(path, form)
    assert floor.holder(posting) == floor.maria


def test_a_bid_stands_whatever_the_outcome_of_a_call(floor, posting):
    floor.claim(floor.maria, posting)

    page = call(floor, posting, floor.maria, "no answer")

    assert "Bidders, in order: Maria Lopez." in page
    assert "Bid placed. No answer." in page
    with refused(Code.NEEDS_REASON, naming="Maria Lopez"):
        assign_shift(by=floor.grace, shift=posting.shift, to=floor.denise)


def test_a_bidder_is_told_when_a_logged_call_withdraws_their_bid(floor, posting):
    floor.claim(floor.maria, posting)

    call(floor, posting, floor.maria, "declined")

    assert "recorded that you declined Fri Mar 5 7a-7p, so your bid is withdrawn" in floor.text(
        floor.maria
    )


def test_a_wave_does_not_pass_over_those_who_have_answered(floor, posting, record):
    floor.fill(incentives=True)
    floor.claim(floor.maria, posting), floor.reply(floor.denise, f"NO {posting.number}")
    floor.choose(floor.linh, wants_offers=True)

    set_incentive(by=floor.grace, posting=posting, label="Bonus", amount=Decimal(50))
    floor.work()

    assert "Linh Nguyễn" in [row["name"] for row in record(posting, "asked")]
    assert record(posting, "passed over") == []


def test_the_call_list_is_true_while_it_is_held(floor, by_seniority, posting):
    floor.choose(floor.grace, wants_offers=True)
    floor.work()
    all_bid(floor, posting, by_seniority)
    floor.undo(floor.maria, posting)
    floor.work()

    page = floor.browser(floor.grace).read(f"/shifts/{posting.shift_id}/")

    assert "Reserved until Mon Mar 1 11:30a. No answer" in page
    assert "Bid, and is in line for the shift." in page
    assert (
        "Grace Kim Their week: 0 h → 12 h. No hire date, so counted as newest. Not texted again"
        in page
    )
    assert "Nobody has been texted" not in page
    assign_shift(by=floor.grace, shift=posting.shift, to=floor.denise)  # Maria gave it back


@pytest.mark.parametrize("is_held_first", [True, False])
def test_a_sleeper_who_has_it_after_all_does_not_wake_to_older_news(floor, posting, is_held_first):
    floor.shift(floor.denise, LAST_SUNDAY, NIGHT)
    all_bid(floor, posting, [floor.maria, floor.denise])
    floor.undo(floor.maria, posting)
    if is_held_first:
        floor.work()
        floor.claim(floor.denise, posting)
    else:
        assign_shift(by=floor.grace, shift=posting.shift, to=floor.denise, reason="-")

    floor.wait_until(floor.at(MON, "16:00"))

    assert ("Confirmed" if is_held_first else "put you on") in floor.text(floor.denise)


def test_a_bidder_hears_that_a_retimed_vacancy_is_still_on_offer(floor, posting):
    floor.claim(floor.maria, posting)

    retime_shift(by=floor.grace, shift=posting.shift, day=FRI, start=time(7), end=time(19, 30))

    assert "Its hours changed, so your bid was withdrawn. The shift is open again" in floor.text(
        floor.maria
    )


def test_bids_on_two_that_become_twins_are_withdrawn_as_one(floor, posting):
    floor.fill(incentives=True)
    bonus = {"by": floor.grace, "label": "Bonus", "amount": Decimal(50)}
    set_incentive(posting=posting, **bonus)
    other = floor.vacancy(FRI)
    floor.claim(floor.maria, posting), floor.claim(floor.maria, other)
    set_incentive(posting=other, **bonus)

    floor.undo(floor.maria, other)
    floor.wait(hours=3)

    assert not floor.maria.shifts.exists()


def test_between_an_undo_and_the_next_bidder_it_does_not_read_as_open_for_bids(
    floor, by_seniority, posting
):
    all_bid(floor, posting, by_seniority)
    check_in()

    floor.undo(floor.maria, posting)

    page = floor.browser(floor.grace).read(f"/shifts/{posting.shift_id}/")
    assert "Bidding has closed, and the winner is being chosen." in page
    assert "No bids yet" not in page
    assert "call people" not in page


def test_an_offer_to_bid_that_waits_past_the_close_is_replaced_by_a_first_come_one(floor, posting):
    floor.choose(floor.linh, wants_offers=True)
    floor.twilio.stop()
    floor.wait(seconds=5)
    floor.set_clock(floor.at(MON, "11:05"))
    floor.twilio.start()

    floor.wait(minutes=2)

    assert "Bids close" not in floor.text(floor.linh)


def test_word_that_a_bid_is_down_is_dropped_if_the_nurse_bids_again(floor, posting):
    floor.claim(floor.maria, posting)
    call(floor, posting, floor.maria, "declined")

    floor.claim(floor.maria, posting)

    assert floor.texts(floor.maria) == []


def test_a_nurse_at_the_daily_cap_still_hears_of_a_bid(floor, by_seniority):
    floor.fill(bid_minutes=120)
    floor.choose(floor.maria, wants_offers=True, daily_offer_cap=1)
    floor.post(floor.linh, SUN)
    floor.clear_texts()

    floor.vacancy(FRI), floor.post(floor.linh, SAT)

    assert "Fri Mar 5 7a-7p. Bids close Mon Mar 1 11a." in floor.text(floor.maria)


def test_an_offer_for_bids_does_not_use_up_the_daily_cap(floor, by_seniority):
    floor.fill(bid_minutes=120)
    floor.choose(floor.maria, wants_offers=True, daily_offer_cap=1)
    floor.vacancy(FRI)
    assert "Bids close" in floor.text(floor.maria)

    floor.post(floor.linh, SUN)

    assert "Open RN shift Sun Mar 7" in floor.text(floor.maria)


def test_a_nurse_who_wakes_just_before_the_close_hears_of_the_bid(floor, posting):
    floor.choose(floor.denise, wants_offers=True, quiet_until=time(10, 52))
    floor.choose(floor.maria, wants_offers=True, quiet_until=time(10, 55))

    floor.wait_until(floor.at(MON, "10:55"))

    assert "Bids close Mon Mar 1 11a." in floor.text(floor.maria)
