from datetime import time, timedelta
from random import Random

import pytest

from claims.swaps.absences.sick_calls import record_sick_call
from claims.swaps.filling.audience import colleagues
from claims.swaps.filling.offers import send_offers
from claims.swaps.filling.shortlist import FIRST_BATCH
from notifications.database import database_now
from notifications.models import Duplicate, Worker
from tests.support.floor import FRI, MON, NIGHT, SAT, SUN, THU, TUE, WED

LAST_SUNDAY = SUN.replace(month=2, day=28)


def offered(floor, nurses):
    return [nurse for nurse in nurses if floor.texts(nurse)]


def hire(floor, count):
    return [floor.hire(f"Nurse {number}", offers=True) for number in range(count)]


def test_only_those_who_could_take_it_are_offered_it(floor):
    for person in [floor.maria, floor.denise, floor.linh, floor.keisha, floor.outsider]:
        floor.choose(person, wants_offers=True)
    floor.shift(floor.linh, WED, "11:00-23:00")

    posting = floor.post(floor.maria)

    assert floor.text(floor.denise) == (
        f"4 West: Open RN shift Wed Mar 3 7a-7p. Reply TAKE {posting.number} "
        f"or see http://testserver/p/{posting.number}/"
    )
    assert len(floor.twilio.sent) == 1


def test_offers_go_in_waves_that_stop_when_it_is_taken(floor):
    nurses = hire(floor, 13)
    posting = floor.post(floor.maria)
    assert offered(floor, nurses) == nurses[:5]

    floor.wait(minutes=10)
    assert offered(floor, nurses) == nurses[5:10]

    floor.claim(floor.denise, posting)
    floor.wait(hours=5)
    assert offered(floor, nurses) == []


def test_those_it_would_put_into_overtime_or_who_were_just_asked_come_last(floor):
    busy, asked, *rest = hire(floor, 7)
    for day in (TUE, THU, FRI):
        floor.shift(busy, day)
    for nurse in [busy, *rest]:
        floor.shift(nurse, SUN)
    floor.post(floor.linh, SUN)
    assert offered(floor, [busy, asked, *rest]) == [asked]

    floor.post(floor.maria, SAT)

    assert offered(floor, [busy, asked, *rest]) == rest


def test_a_shift_that_starts_within_four_hours_goes_to_everyone_at_once(floor):
    nurses = hire(floor, 12)

    floor.vacancy(MON, "12:00-20:00")

    assert offered(floor, nurses) == nurses


def test_the_daily_cap_holds_offers_back_but_not_urgent_ones(floor):
    floor.choose(floor.denise, wants_offers=True, daily_offer_cap=2)
    for day in (WED, THU, FRI):
        floor.post(floor.maria, day)
    assert len(floor.texts(floor.denise)) == 2

    floor.vacancy(MON, "12:00-20:00")
    assert "Urgent: " in floor.text(floor.denise)

    floor.wait(hours=23, minutes=59)
    assert floor.texts(floor.denise) == []
    floor.wait(minutes=15)
    assert "Fri Mar 5" in floor.text(floor.denise)


def test_muting_offers_still_lets_a_confirmation_through(floor):
    posting = floor.post(floor.maria)
    assert floor.texts(floor.denise) == []

    floor.claim(floor.denise, posting)

    assert "Confirmed" in floor.text(floor.denise)


def test_after_a_night_an_offer_waits_until_the_nurse_has_slept(floor):
    floor.choose(floor.linh, wants_offers=True)
    floor.shift(floor.linh, LAST_SUNDAY, NIGHT)
    floor.wait_until(floor.at(MON, "10:00"))

    floor.post(floor.maria)

    floor.wait_until(floor.at(MON, "14:59"))
    assert floor.texts(floor.linh) == []
    floor.wait(minutes=1)
    assert "Reply TAKE" in floor.text(floor.linh)


def test_an_offer_that_waited_is_dropped_if_the_shift_has_gone(floor):
    floor.choose(floor.linh, wants_offers=True)
    floor.shift(floor.linh, LAST_SUNDAY, NIGHT)
    posting = floor.post(floor.maria)
    floor.wait(hours=2)

    floor.claim(floor.denise, posting)

    floor.wait(days=1)
    assert floor.texts(floor.linh) == []


def test_at_night_only_those_at_work_hear(floor):
    sleeping, working = hire(floor, 2)
    floor.shift(working, MON, NIGHT)
    floor.wait_until(floor.at(TUE, "02:00"))

    floor.post(floor.maria, FRI)

    assert offered(floor, [sleeping, working]) == [working]
    floor.wait_until(floor.at(TUE, "07:00"))
    assert offered(floor, [sleeping, working]) == [sleeping]


def test_an_urgent_offer_wakes_only_those_who_allowed_it(floor):
    willing, unwilling = hire(floor, 2)
    floor.choose(willing, wake_for_urgent=True)
    floor.choose(unwilling, quiet_until=time(9))
    floor.wait_until(floor.at(TUE, "01:00"))
    floor.post(floor.maria, TUE)
    assert offered(floor, [willing, unwilling]) == []

    floor.wait_until(floor.at(TUE, "03:00"))

    assert offered(floor, [willing, unwilling]) == [willing]


def test_an_offer_stuck_in_the_outbox_is_dropped_when_the_shift_is_taken(floor, twilio):
    floor.choose(floor.linh, wants_offers=True)
    twilio.stop()
    posting = floor.post(floor.maria)
    floor.wait(minutes=1)
    floor.claim(floor.denise, posting)
    twilio.start()

    floor.wait(minutes=5)

    assert floor.texts(floor.linh) == []


def test_after_an_undo_the_waves_begin_with_those_not_yet_asked_and_skip_the_taker(floor):
    nurses = hire(floor, 7)
    posting = floor.post(floor.maria)
    floor.clear_texts()
    floor.claim(nurses[6], posting)
    floor.undo(nurses[6], posting)

    assert "undone" in floor.text(nurses[6])
    assert offered(floor, nurses) == [*nurses[:4], nurses[5]]


def test_a_wave_that_runs_twice_texts_nobody_new(floor):
    nurses = hire(floor, 8)
    posting = floor.post(floor.maria)
    floor.clear_texts()

    send_offers.run(number=posting.number, wave=1)

    assert offered(floor, nurses) == []
    assert Duplicate.objects.get().what == "a repeated wave of offers"


def test_the_charge_nurse_sees_who_was_texted_and_why_others_were_not(floor):
    floor.choose(floor.denise, wants_offers=True)
    floor.choose(floor.linh, wants_offers=True)
    floor.shift(floor.linh, LAST_SUNDAY, NIGHT)
    posting = floor.post(floor.maria)
    floor.work()

    page = floor.browser(floor.grace).read(f"/p/{posting.number}/")

    assert "Denise Carter Their week: 0 h → 12 h. Texted 9a, sent." in page
    assert "Not texted. Quiet hours. Can be texted Mon Mar 1 3p. Assign to Linh Nguyễn" in page
    assert "Not texted. Turned off offers. Assign to Grace Kim" in page
    assert "Keisha Grant This shift is for the RN role" in page
    assert "Texted" not in floor.browser(floor.maria).read(f"/p/{posting.number}/")


def test_a_nurse_who_called_in_sick_is_left_in_peace_until_the_next_morning(floor):
    [sick] = hire(floor, 1)
    record_sick_call(by=floor.grace, shift=floor.shift(sick, MON, "11:00-23:00"))
    floor.clear_texts()
    posting = floor.post(floor.maria, THU)

    floor.wait_until(floor.at(TUE, "10:59"))
    assert floor.texts(sick) == []
    last_to_call = floor.browser(floor.grace).read(f"/shifts/{posting.shift_id}/")
    assert last_to_call.index("Linh Nguyễn") < last_to_call.index("Called off, or called in sick.")

    floor.wait(minutes=1)
    assert f"TAKE {posting.number}" in floor.text(sick)


def test_a_sick_call_made_well_ahead_stops_no_offers_yet(floor):
    [nurse] = hire(floor, 1)
    record_sick_call(by=floor.grace, shift=floor.shift(nurse, SUN))
    floor.clear_texts()

    posting = floor.post(floor.maria)

    assert f"TAKE {posting.number}" in floor.text(nurse)


def test_a_wave_that_weighs_only_a_few_chooses_those_who_head_the_whole_list(floor):
    dice, nurses = Random(1), hire(floor, 30)
    for nurse in nurses:
        for day in dice.sample([TUE, WED, THU, FRI, SAT], dice.randrange(4)):
            floor.shift(nurse, day)
        floor.choose(nurse, quiet_until=time(dice.choice([7, 7, 11])))
    posting = floor.post(floor.maria, THU)

    for _ in range(4):
        everyone = colleagues(posting, floor.unit, database_now())
        best = [
            colleague.person
            for colleague in everyone
            if not colleague.why_not and not colleague.offer
        ][:5]
        assert set(offered(floor, nurses)) == set(best)
        floor.set_clock(database_now() + timedelta(minutes=10))


def test_urgent_offers_do_not_use_up_the_daily_cap(floor):
    floor.choose(floor.denise, wants_offers=True, daily_offer_cap=1)
    record_sick_call(by=floor.grace, shift=floor.shift(floor.maria, TUE))
    assert "Urgent: " in floor.text(floor.denise)

    floor.post(floor.linh, FRI)

    assert "Open RN shift Fri Mar 5" in floor.text(floor.denise)


def test_a_sick_call_is_urgent_only_within_two_days_of_its_shift(floor):
    floor.choose(floor.denise, wants_offers=True, daily_offer_cap=1)
    floor.post(floor.linh, SUN)
    floor.clear_texts()

    record_sick_call(by=floor.grace, shift=floor.shift(floor.maria, WED, NIGHT))

    floor.wait_until(floor.at(MON, "18:59"))
    assert floor.texts(floor.denise) == []
    floor.wait(minutes=1)
    assert "Urgent: Open RN shift Wed Mar 3 7p" in floor.text(floor.denise)


@pytest.mark.parametrize(
    ("day", "wants_offers", "has_worker", "says"),
    [
        (TUE, True, True, "Urgent offers are going out."),
        (TUE, False, True, "Nobody can be texted now. Tap Fill to see who to call."),
        (TUE, True, False, "Nobody can be texted now. Tap Fill to see who to call."),
        (SAT, True, True, "Offers go out a few at a time."),
    ],
)
@pytest.mark.usefixtures("staffed_floor")
def test_a_sick_call_says_whether_offers_will_go(floor, day, wants_offers, has_worker, says):
    for person in floor.denise, floor.linh, floor.grace, floor.pat:
        floor.choose(person, wants_offers=wants_offers)
    if not has_worker:
        Worker.objects.all().delete()
    shift = floor.shift(floor.maria, day)

    assert f"The shift is open. {says}" in floor.browser(floor.grace).tap(
        f"/shifts/{shift.pk}/sick/"
    )


@pytest.mark.usefixtures("staffed_floor")
def test_a_sick_call_finds_the_one_who_is_awake_however_low_they_rank(floor):
    *asleep, awake = hire(floor, FIRST_BATCH + 1)
    for nurse in asleep:
        floor.choose(nurse, quiet_until=time(11))
    shift = floor.shift(floor.maria, TUE)

    page = floor.browser(floor.grace).tap(f"/shifts/{shift.pk}/sick/")

    assert "Urgent offers are going out." in page
    assert offered(floor, [*asleep, awake]) == [awake]
