"""After a failover, Twilio remembers texts that the database does not."""

from contextlib import contextmanager
from datetime import timedelta

from django.db import connection, transaction

from claims.floating.floats import float_nurse
from claims.staff.changes import OPERATOR
from claims.staff.formats.local_time import day_name
from claims.staff.people import change_phone
from claims.staff.texting import people_at
from claims.swaps.assignments import cancel_shift
from notifications.channels.base import Report
from notifications.database import database_now
from notifications.models import Attempt, Failover
from notifications.outcomes import record_report
from notifications.terms import Progress
from tests.support.floor import FRI, NIGHT, SAT, SUN, THU, TUE, WED
from tests.support.twilio import ACCEPT_THEN_DROP, OUR_NUMBER, Sms

COMPARE = "correct_forgotten_texts"


@contextmanager
def lost_in_a_failover(floor):
    """Whatever happens inside is texted, and is then lost from the database."""
    floor.clear_texts()
    known_until = database_now()
    with transaction.atomic():
        yield
        floor.clear_texts()
        transaction.set_rollback(True)
    floor.set_clock(now := known_until + timedelta(seconds=30))
    Failover.objects.create(at=now, known_until=known_until, compare_at=now)


def names_on_the_board(floor, charge=None):
    page = floor.browser(charge or floor.grace).read("/board/")
    card = page.partition("Some changes were lost")[2].partition("I have checked")[0]
    return [name for name in ["Maria", "Denise", "Linh"] if name in card]


def test_both_sides_of_a_lost_swap_are_told_about_its_day_once(floor):
    far_off = WED + timedelta(weeks=5)
    for day in (TUE, THU, FRI, SAT):
        floor.shift(floor.denise, day)
    posting, floor.twilio.largest_page = floor.post(floor.maria, far_off, NIGHT), 1
    floor.claim(floor.linh, floor.vacancy(SUN))
    with lost_in_a_failover(floor):
        floor.claim(floor.denise, posting)

    floor.work(COMPARE)
    floor.wait(hours=1)
    floor.work(COMPARE)

    denises, marias = floor.text(floor.denise), floor.text(floor.maria)
    assert "You are not working Wed Apr 7." in denises
    assert "You work Wed Apr 7 7p-Thu 7a, and nothing else on Wed Apr 7." in marias
    assert "Confirmed" not in denises + marias
    assert floor.texts(floor.linh) == []
    assert names_on_the_board(floor) == ["Maria", "Denise"]
    assert names_on_the_board(floor, floor.outsider) == []


def test_a_text_that_twilio_lists_late_is_found_and_done_clears_only_those_shown(floor, twilio):
    shifts = [floor.shift(floor.maria), floor.shift(floor.denise)]
    with lost_in_a_failover(floor):
        for shift in shifts:
            cancel_shift(by=floor.grace, shift=shift)
    [late] = [sms for sms in twilio.sent if sms.to == floor.denise.phone]
    late.listed = False
    floor.work(COMPARE)
    charge, done = floor.browser(floor.grace), floor.url("forgotten-texts/")
    page_left_open = charge.form("/board/", done)

    floor.wait(minutes=15)
    late.listed = True
    floor.work(COMPARE)
    charge.post(done, page_left_open)

    assert "You work Wed Mar 3 7a-7p," in floor.text(floor.denise)
    assert names_on_the_board(floor) == ["Denise"]


def test_every_day_with_a_lost_change_is_stated_and_the_board_has_the_words(floor):
    days = [WED + timedelta(weeks=week) for week in range(8)]
    shifts = [floor.shift(floor.maria, day) for day in days]
    with lost_in_a_failover(floor):
        for shift in shifts:
            cancel_shift(by=floor.grace, shift=shift)
    lost_text = floor.twilio.texts_to(floor.maria.phone)[-1]

    floor.work(COMPARE)

    correction = floor.text(floor.maria)
    assert all(f"You work {day_name(day)} 7a-7p" in correction for day in days)
    assert lost_text in floor.browser(floor.grace).read("/board/")
    assert "Check the board for lost changes" in floor.browser(floor.supervisor()).read("/house/")


def test_a_correction_that_twilio_could_not_carry_says_how_many_days_it_leaves_out(floor):
    shifts = [floor.shift(floor.maria, WED + timedelta(days=2 * n)) for n in range(30)]
    with lost_in_a_failover(floor):
        for shift in shifts:
            cancel_shift(by=floor.grace, shift=shift)

    floor.work(COMPARE)

    correction = floor.text(floor.maria)
    assert len(correction) <= 1600
    assert f"{30 - correction.count('You work')} more days may differ" in correction


def test_lost_replies_are_handled_again_before_anyone_is_corrected(floor):
    posting = floor.post(floor.maria)
    floor.claim(floor.denise, posting)
    floor.wait(seconds=5)
    with lost_in_a_failover(floor):
        floor.reply(floor.denise, f"UNDO {posting.number}")

    floor.work(COMPARE)

    assert floor.holder(posting) == floor.maria
    assert "You are not working Wed Mar 3." in floor.texts(floor.denise)[-1]


def test_a_lost_float_says_on_which_unit_the_shift_is(floor):
    shift = floor.shift(floor.maria)
    floor.shift(floor.maria, WED, "19:00-23:00", unit=floor.other_unit)
    with lost_in_a_failover(floor):
        float_nurse(by=OPERATOR, shift=shift, to=floor.other_unit, reason="Short.")

    floor.work(COMPARE)

    assert "You work Wed Mar 3 7a-7p on 4 West and Wed Mar 3 7p-11p on 5 East," in floor.text(
        floor.maria
    )


def test_a_text_that_names_no_day_gets_the_next_shifts_and_is_not_shown(floor, twilio):
    for week in range(6):
        floor.shift(floor.maria, WED + timedelta(weeks=week), NIGHT)
    with lost_in_a_failover(floor):
        floor.browser().post("/signin/", {"phone": floor.maria.phone})

    floor.work(COMPARE)

    correction = floor.text(floor.maria)
    assert "Your next shifts: Wed Mar 3 7p-Thu 7a; " in correction
    assert "more" in correction
    assert len(correction) <= 306
    assert "code is" not in floor.browser(floor.grace).read("/board/")


def test_nothing_is_said_of_known_texts_other_senders_or_twilios_own_replies(floor, twilio):
    twilio.will(ACCEPT_THEN_DROP)  # so its attempt has no id from Twilio
    floor.claim(floor.denise, floor.post(floor.maria))
    with lost_in_a_failover(floor):
        twilio.take(Sms(floor.linh.phone, "+12025550199", "Your prescription is ready."))
        twilio.take(Sms(floor.linh.phone, OUR_NUMBER, "Reply STOP.", direction="outbound-reply"))
        twilio.take(Sms("+12025550198", OUR_NUMBER, "4 West: The desk's summary."))
    count = len(twilio.sent)

    floor.work(COMPARE)

    assert (len(twilio.sent), names_on_the_board(floor)) == (count, [])


def test_a_text_whose_answer_arrives_during_the_comparison_is_not_forgotten(floor, twilio):
    twilio.will(ACCEPT_THEN_DROP)
    floor.claim(floor.denise, floor.post(floor.maria))
    with lost_in_a_failover(floor):
        pass
    unanswered, count = [Attempt.objects.get(sid=None)], len(twilio.sent)

    def answer_after_the_first_read(execute, sql, *arguments):
        result = execute(sql, *arguments)
        if 'FROM "notifications_attempt"' in sql and unanswered:
            record_report(unanswered.pop().pk, Report(Progress.ACCEPTED, sid=twilio.sent[0].sid))
        return result

    with connection.execute_wrapper(answer_after_the_first_read):
        floor.work(COMPARE)

    assert not unanswered
    assert (len(twilio.sent), names_on_the_board(floor)) == (count, [])


def test_it_waits_for_twilio_to_come_back_and_stops_asking_after_half_a_day(floor, twilio):
    shift = floor.shift(floor.maria)
    with lost_in_a_failover(floor):
        cancel_shift(by=floor.grace, shift=shift)
    twilio.stop()
    floor.wait(hours=13)
    floor.work(COMPARE)

    twilio.start()
    floor.wait(minutes=1)
    floor.work(COMPARE)

    assert "You work Wed Mar 3" in floor.text(floor.maria)
    assert Failover.objects.get().compare_at is None


def test_everyone_with_push_is_warned_once_since_no_service_lists_its_pushes(floor, turn_on):
    shift = floor.shift(floor.maria)
    maria, denise = turn_on(floor.maria, phone=None), turn_on(floor.denise)
    with lost_in_a_failover(floor):
        cancel_shift(by=floor.grace, shift=shift)

    floor.work(COMPARE)
    floor.wait(minutes=1)
    floor.work(COMPARE)

    assert ["Do not come in" in push for push in maria.shown] == [True, False]
    assert "Check your shifts" in maria.shown[1]
    assert (denise.shown, floor.texts(floor.denise)) == (maria.shown[1:], [])


def test_a_correction_names_its_day_when_the_only_shift_is_from_the_night_before(floor):
    floor.shift(floor.denise, TUE, NIGHT)
    posting = floor.post(floor.maria, WED, NIGHT)
    with lost_in_a_failover(floor):
        floor.claim(floor.denise, posting)

    floor.work(COMPARE)

    assert "Tue Mar 2 7p-Wed 7a, and nothing else on Wed Mar 3." in floor.text(floor.denise)


def test_a_number_that_changes_while_others_are_being_corrected_is_not_texted(floor, monkeypatch):
    shift, old_number = floor.shift(floor.maria), floor.maria.phone
    with lost_in_a_failover(floor):
        cancel_shift(by=floor.grace, shift=shift)

    def look_up_then_change(phones):
        people = people_at(phones)
        change_phone(by=floor.grace, member=floor.member(floor.maria), phone="+12125550199")
        return people

    monkeypatch.setattr("claims.texting.failovers.people_at", look_up_then_change)
    floor.work(COMPARE)

    assert "You work Wed Mar 3 7a-7p" in floor.text("+12125550199")
    assert not any("system failure" in text for text in floor.twilio.texts_to(old_number))


def test_a_correction_follows_its_reader_to_a_new_number(floor):
    shift = floor.shift(floor.maria)
    with lost_in_a_failover(floor):
        cancel_shift(by=floor.grace, shift=shift)
    old_number = floor.maria.phone
    for phone in "+12125550198", "+12125550199":
        change_phone(by=floor.grace, member=floor.member(floor.maria), phone=phone)
    change_phone(by=floor.grace, member=floor.member(floor.denise), phone=old_number)

    floor.work(COMPARE)

    assert "You work Wed Mar 3 7a-7p" in floor.text("+12125550199")
    assert names_on_the_board(floor) == ["Maria"]
