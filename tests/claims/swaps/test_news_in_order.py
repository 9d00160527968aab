"""News keeps its order, so the last text on a phone is the true one."""

import re
from contextlib import suppress
from dataclasses import replace
from datetime import time, timedelta

import pytest
from django.urls import reverse

from claims.floating.floats import float_nurse
from claims.staff.refusals import Code, Refusal
from claims.swaps.approvals import deny_claim
from claims.swaps.assignments import assign_shift, cancel_shift, record_trade, retime_shift
from claims.swaps.trades.actions import accept_trade, propose_trade
from claims.texting.failed_texts import resend_text
from claims.undoing.actions import undo_change
from notifications.carrier.pacing import release_texts
from notifications.channels.sms.twilio_codes import read_refusal
from notifications.delivery import start_attempt
from notifications.models import Message, QueuedJob
from notifications.outcomes import record_report, try_again
from notifications.queue.registry import run_job
from notifications.sweep import sweep
from tests.support.floor import FRI, SUN, TUE, WED
from tests.support.refusals import refused
from tests.support.twilio import ACCEPT, ACCEPT_THEN_DROP, CRASH, RATE_LIMIT, refuse


def publish_a_shift_for_maria(floor):
    floor.browser(floor.maria)  # Maria has signed in before
    floor.shift(floor.linh, SUN)
    floor.publish("name,date,start,end\nMaria Lopez,2027-03-03,07:00,19:00")


def have_part_of_marias_shift_taken(floor):
    floor.claim(floor.denise, floor.post(floor.maria), part=floor.span(WED, "15:00-19:00"))


def wait_out_the_doubt(floor):
    for _ in range(8):
        floor.wait(minutes=1)
        floor.work("sweep", "settle_unknown_texts", "restate_lost_texts")


@pytest.mark.parametrize("news", [publish_a_shift_for_maria, have_part_of_marias_shift_taken])
def test_a_cancellation_does_not_overtake_the_text_that_confirms_the_shift(floor, twilio, news):
    twilio.stop()
    news(floor)
    floor.wait(minutes=3)
    twilio.start()

    cancel_shift(by=floor.grace, shift=floor.maria.shifts.get())
    floor.wait(minutes=2)

    assert ["Do not come in" in text for text in floor.texts(floor.maria)] == [False, True]


def test_nor_is_such_a_text_sent_again_after_it(floor, twilio):
    twilio.will(CRASH)
    publish_a_shift_for_maria(floor)
    floor.work()

    cancel_shift(by=floor.grace, shift=floor.maria.shifts.get())
    wait_out_the_doubt(floor)

    cancelled, afresh = floor.texts(floor.maria)
    assert "Do not come in" in cancelled
    assert afresh.endswith("Here is your current schedule. You are not working Wed Mar 3 7a-7p.")


def test_news_of_a_part_does_not_displace_the_correction_of_the_whole(floor, twilio):
    posting = floor.post(floor.maria)
    floor.claim(floor.denise, posting)
    floor.clear_texts()
    twilio.stop()
    floor.undo(floor.denise, posting)
    floor.claim(floor.denise, posting, part=floor.span(WED, "07:00-10:00"))
    floor.undo(floor.denise, posting)
    twilio.start()

    assert floor.texts(floor.denise) == [
        "4 West: Claim undone. You are not working Wed Mar 3 7a-7p.",
        "4 West: Claim undone. You are not working Wed Mar 3 7a-10a.",
    ]


def test_nor_does_news_of_a_shift_displace_the_news_that_it_moved(floor, twilio):
    floor.publish("name,date,start,end\nMaria Lopez,2027-03-03,07:00,19:00")
    shift = floor.maria.shifts.get()
    twilio.stop()
    retime_shift(by=floor.grace, shift=shift, day=WED, start=time(7), end=time(15))
    floor.wait(seconds=30)
    cancel_shift(by=floor.grace, shift=shift)
    twilio.start()
    floor.wait(minutes=2)

    moved, off = floor.texts(floor.maria)
    assert "moved your Wed Mar 3 7a-7p" in moved
    assert "Wed Mar 3 7a-3p" in off


def test_a_lost_correction_that_newer_news_has_passed_is_told_afresh(floor, twilio):
    posting = floor.post(floor.maria)
    floor.claim(floor.denise, posting)
    floor.clear_texts()
    twilio.will(CRASH, CRASH)
    floor.undo(floor.denise, posting)
    floor.work()
    floor.claim(floor.denise, posting, part=floor.span(WED, "15:00-19:00"))
    floor.work()
    board = floor.browser(floor.grace)
    assert "They have had a newer text since." in board.read("/board/")

    wait_out_the_doubt(floor)

    lost = "4 West: You may have missed a text. Here is your current schedule."
    assert floor.texts(floor.denise)[1:] == [
        f"{lost} You work Wed Mar 3 3p-7p. You are not working Wed Mar 3 7a-3p."
    ]
    assert floor.texts(floor.maria)[1:] == [
        f"{lost} You work Wed Mar 3 7a-3p. You are not working Wed Mar 3 3p-7p."
    ]
    assert "may not have arrived" not in board.read("/board/")


def test_a_restated_text_may_turn_out_to_have_arrived(floor, twilio):
    twilio.will(replace(ACCEPT_THEN_DROP, listed=False))
    cancel_shift(by=floor.grace, shift=floor.shift(floor.maria))
    floor.work()
    cancel_shift(by=floor.grace, shift=floor.shift(floor.maria, FRI))
    floor.work()
    wait_out_the_doubt(floor)

    twilio.call_back(twilio.sent[0], "delivered")
    wait_out_the_doubt(floor)

    assert Message.objects.earliest("pk").status == "delivered"
    missed = ["You may have missed a text." in text for text in floor.texts(floor.maria)]
    assert missed == [False, False, True]


def test_a_float_whose_text_was_lost_is_not_told_that_they_are_off(floor, twilio):
    sam = floor.supervisor()
    twilio.will(refuse(30003))
    away = float_nurse(by=sam, shift=floor.shift(floor.maria), to=floor.other_unit)
    floor.work()
    retime_shift(by=sam, shift=away.to_shift, day=WED, start=time(7), end=time(15))

    wait_out_the_doubt(floor)

    assert floor.texts(floor.maria)[-1].endswith(
        "You work Wed Mar 3 7a-3p on 5 East. You are not working Wed Mar 3 3p-7p."
    )


def test_a_phone_that_no_text_reaches_stays_on_the_board(floor, twilio):
    twilio.otherwise = lambda: refuse(30006)
    posting = floor.post(floor.maria)
    floor.claim(floor.denise, posting, part=floor.span(WED, "07:00-11:00"))
    floor.work()
    floor.undo(floor.denise, posting)

    wait_out_the_doubt(floor)

    assert not Message.objects.filter(kind="restatement").exists()
    assert "You are not working" in floor.browser(floor.grace).read("/board/")


@pytest.mark.parametrize("trouble", [[RATE_LIMIT], [CRASH, CRASH]])
def test_an_answer_that_lists_all_shifts_never_follows_newer_news(floor, twilio, trouble):
    shift = floor.shift(floor.maria)
    twilio.will(*trouble)
    floor.reply(floor.maria, "SHIFTS")
    floor.work()

    cancel_shift(by=floor.grace, shift=shift)
    wait_out_the_doubt(floor)

    assert "Do not come in" in floor.texts(floor.maria)[-1]


def test_nor_does_such_an_answer_pass_older_news(floor, twilio):
    twilio.will(RATE_LIMIT)
    assign_a_vacancy(floor)
    floor.work()

    floor.reply(floor.maria, "SHIFTS")
    floor.wait(minutes=2)

    assert ["put you on" in text for text in floor.texts(floor.maria)] == [True, False]


def test_the_loss_of_a_part_does_not_pass_the_news_that_the_whole_is_still_worked(floor, twilio):
    floor.rules(review_all=True)
    posting = floor.post(floor.maria)
    floor.claim(floor.denise, posting)
    floor.clear_texts()
    twilio.will(RATE_LIMIT, RATE_LIMIT)

    part = floor.span(WED, "07:00-13:00")
    assign_shift(by=floor.grace, shift=posting.shift, to=floor.linh, part=part)
    floor.wait(minutes=2)

    still_works, taken_off = floor.texts(floor.maria)
    assert "You still work that shift" in still_works
    assert "took you off Wed Mar 3 7a-1p" in taken_off


def test_the_answer_to_a_bid_never_follows_a_win_of_the_same_hours(floor, twilio):
    floor.fill(bid_minutes=120)
    twilio.will(RATE_LIMIT)
    floor.reply(floor.denise, f"TAKE {floor.vacancy().number}")
    floor.work()

    floor.claim(floor.denise, floor.post(floor.maria))
    wait_out_the_doubt(floor)

    texts = floor.texts(floor.denise)
    assert "You bid on" in texts[0]
    assert "Confirmed" in texts[-1]


def assign_a_vacancy(floor):
    assign_shift(by=floor.grace, shift=floor.shift(None), to=floor.maria)


def claim_linhs_shift(floor):
    floor.claim(floor.maria, floor.post(floor.linh))


@pytest.mark.parametrize("trouble", [[RATE_LIMIT], [CRASH, CRASH], [refuse(30003)]])
@pytest.mark.parametrize("gain", [assign_a_vacancy, claim_linhs_shift, publish_a_shift_for_maria])
def test_news_of_being_off_never_follows_another_shift_at_those_hours(floor, twilio, gain, trouble):
    twilio.will(*trouble)
    cancel_shift(by=floor.grace, shift=floor.shift(floor.maria))
    floor.work()
    off = Message.objects.get()

    gain(floor)
    floor.work()
    with refused(Code.CHANGED):
        resend_text(by=floor.grace, unit=floor.unit, message_id=off.pk)
    wait_out_the_doubt(floor)

    assert re.search("(You work|You now work|put you on) Wed Mar 3", floor.texts(floor.maria)[-1])


@pytest.mark.parametrize("trouble", [RATE_LIMIT, CRASH, refuse(30003)])
@pytest.mark.parametrize("is_denied", [False, True])
def test_news_of_a_trade_never_follows_newer_news_of_either_shift(
    floor, twilio, trouble, is_denied
):
    floor.rules(review_all=True)
    marias, denises = floor.shift(floor.maria, WED), floor.shift(floor.denise, FRI)
    trade = propose_trade(by=floor.maria, mine=marias, theirs=denises, asked=floor.denise)
    floor.work()
    twilio.otherwise = lambda: trouble
    claim = accept_trade(by=floor.denise, trade=trade)
    if is_denied:
        deny_claim(by=floor.grace, claim=claim)
    floor.work()
    twilio.otherwise = lambda: ACCEPT
    to_denise = Message.objects.filter(recipient=floor.denise.phone, body__contains="Your trade")

    cancel_shift(by=floor.grace, shift=denises)
    floor.work()
    for lost in to_denise:
        with suppress(Refusal):
            resend_text(by=floor.grace, unit=floor.unit, message_id=lost.pk)
    wait_out_the_doubt(floor)

    texts = floor.texts(floor.denise)
    [cancelled] = [at for at, text in enumerate(texts) if "Do not come in" in text]
    assert not any("Your trade" in text for text in texts[cancelled:])


@pytest.mark.parametrize("by_the_charge_nurse", [False, True])
def test_in_a_trade_of_overlapping_shifts_each_reads_last_what_they_work(
    floor, twilio, by_the_charge_nurse
):
    marias, denises = floor.shift(floor.maria), floor.shift(floor.denise, WED, "11:00-23:00")
    twilio.will(RATE_LIMIT)

    if by_the_charge_nurse:
        record_trade(by=floor.grace, shift=marias, other=denises)
    else:
        trade = propose_trade(by=floor.maria, mine=marias, theirs=denises, asked=floor.denise)
        accept_trade(by=floor.denise, trade=trade)
    floor.wait(minutes=2)

    assert re.search("(You work|put you on) Wed Mar 3 11a-11p", floor.texts(floor.maria)[-1])
    assert re.search("(You work|put you on) Wed Mar 3 7a-7p", floor.texts(floor.denise)[-1])


def test_a_lost_text_is_not_resent_behind_newer_news_that_is_still_waiting(floor, twilio):
    twilio.will(refuse(30003))
    cancel_shift(by=floor.grace, shift=floor.shift(floor.maria))
    floor.work()
    off = Message.objects.get()

    assign_a_vacancy(floor)

    with refused(Code.CHANGED):
        resend_text(by=floor.grace, unit=floor.unit, message_id=off.pk)
    board = floor.browser(floor.grace).read("/board/")
    assert "They have had a newer text since." in board
    assert "Resend" not in board


def test_news_from_the_home_unit_does_not_displace_the_end_of_a_float(floor, twilio):
    sam = floor.supervisor()
    away = float_nurse(by=sam, shift=floor.shift(floor.maria), to=floor.other_unit)
    floor.clear_texts()
    twilio.stop()
    undo_change(by=sam, event=away.event)
    assign_shift(by=floor.grace, shift=floor.maria.shifts.standing().get(), to=floor.linh)
    twilio.start()

    floor.wait(minutes=2)

    float_off, taken_off = floor.texts(floor.maria)
    assert "Your float to 5 East is canceled" in float_off
    assert "You are not working that shift" in taken_off


def test_a_resent_text_that_arrived_is_not_taken_for_the_lost_one(floor, twilio):
    twilio.will(CRASH, ACCEPT_THEN_DROP)
    cancel_shift(by=floor.grace, shift=floor.shift(floor.maria))
    floor.work()
    resend_text(by=floor.grace, unit=floor.unit, message_id=Message.objects.get().pk)
    floor.work()

    wait_out_the_doubt(floor)

    assert len(floor.texts(floor.maria)) == 1
    assert Message.objects.earliest("pk").status == "unknown"


def test_an_answer_that_failed_is_not_resent_once_it_may_be_stale(floor, twilio):
    twilio.will(refuse(30003))
    floor.reply(floor.denise, "SHIFTS")
    floor.work()

    with refused(Code.CHANGED):
        resend_text(by=floor.grace, unit=floor.unit, message_id=Message.objects.get().pk)


def test_news_of_other_days_keeps_its_order_too(floor, twilio):
    twilio.will(RATE_LIMIT)
    cancel_shift(by=floor.grace, shift=floor.shift(floor.maria, WED))
    cancel_shift(by=floor.grace, shift=floor.shift(floor.maria, FRI))

    assert floor.texts(floor.maria) == []
    floor.wait(seconds=5)

    assert ["Wed Mar 3" in text for text in floor.texts(floor.maria)] == [True, False]


def test_a_sign_in_code_skips_the_queue_and_only_the_newest_is_sent(floor, twilio):
    twilio.will(RATE_LIMIT)
    cancel_shift(by=floor.grace, shift=floor.shift(floor.maria))
    floor.work()

    for _ in range(2):
        floor.browser().post(reverse("account_request_login_code"), {"phone": floor.maria.phone})

    assert "sign-in code" in floor.text(floor.maria)
    floor.wait(seconds=5)
    assert "Do not come in" in floor.text(floor.maria)


def test_a_lost_confirmation_of_hours_given_back_needs_no_follow_up(floor, twilio):
    floor.choose(floor.maria, phone=None)
    posting = floor.post(floor.maria)
    twilio.will(CRASH)
    floor.claim(floor.denise, posting)
    floor.work()
    floor.undo(floor.denise, posting)

    wait_out_the_doubt(floor)

    assert "undone" in floor.text(floor.denise)
    assert "may not have arrived" not in floor.browser(floor.grace).read("/board/")


def test_news_waits_for_a_routine_text_that_it_may_have_made_untrue(floor):
    floor.claim(floor.denise, floor.post(floor.maria))
    floor.wait_until(floor.at(TUE, "18:59"))
    floor.clear_texts()
    floor.set_clock(floor.at(TUE, "19:00"))
    run_job(QueuedJob.objects.get(headers__job="remind_taker").headers)
    release_texts.run(channel="sms")
    in_flight = start_attempt(Message.objects.get(kind="reminder").pk)

    cancel_shift(by=floor.grace, shift=floor.denise.shifts.get())
    floor.wait(seconds=5)
    assert floor.texts(floor.denise) == []

    record_report(in_flight.pk, read_refusal(http_status=429, code=20429))
    floor.wait(minutes=1)
    floor.work("sweep")  # The test stood in for the job that would have woken it.
    assert "Do not come in" in floor.text(floor.denise)


def test_texts_that_wait_behind_another_take_no_turns_until_it_has_gone(floor, twilio):
    shifts = [floor.shift(floor.maria, day) for day in (TUE, WED, FRI)]
    for shift in shifts:
        cancel_shift(by=floor.grace, shift=shift)
    first = Message.objects.earliest("pk")
    try_again(first, at=first.due_at + timedelta(seconds=1), reason="Twilio was busy")
    floor.work()
    Message.objects.exclude(pk=first.pk).update(due_at=first.created_at - timedelta(minutes=1))
    sweep.run()
    waiting = QueuedJob.objects.filter(headers__job="send_text")
    assert [job.headers["arguments"]["message_id"] for job in waiting] == [first.pk]

    floor.wait(seconds=1)

    days = [re.search(r"your (\w+)", text)[1] for text in floor.texts(floor.maria)]
    assert days == ["Tue", "Wed", "Fri"]


def test_a_second_try_that_loses_a_race_with_later_news_is_not_sent(floor, twilio):
    twilio.will(CRASH)
    cancel_shift(by=floor.grace, shift=floor.shift(floor.maria))
    floor.work()
    off = Message.objects.get()
    assign_a_vacancy(floor)
    floor.work()

    try_again(off, at=off.due_at, reason="")  # as if the later attempt had not yet committed

    assert "put you on" in floor.text(floor.maria)


def test_a_request_that_ends_names_any_shift_gained_in_its_hours_meanwhile(floor):
    floor.rules(review_all=True)
    floor.claim(floor.denise, floor.post(floor.maria, WED))
    floor.shift(floor.denise, WED)
    floor.clear_texts()

    deny_claim(by=floor.grace, claim=floor.denise.claims.get())

    assert "You still work Wed Mar 3 7a-7p." in floor.text(floor.denise)
