from datetime import time

import pytest

from claims.staff.models import Access, Event
from claims.swaps.postings import post_shift
from notifications.models import QueuedJob
from notifications.queue.registry import run_job
from tests.support.floor import DAY, MON, NIGHT, THU, TUE, WED


def test_poster_and_charge_are_warned_a_day_and_four_hours_ahead(floor):
    on_duty = floor.hire("Tom Brennan", access=Access.CHARGE)
    floor.shift(on_duty, TUE, "08:00-20:00")
    floor.shift(on_duty, WED, "08:00-19:00")
    floor.post(floor.maria, WED, NIGHT)

    for moment in [floor.at(TUE, "19:00"), floor.at(WED, "15:00")]:
        floor.wait_until(moment.replace(second=0) - moment.resolution)
        assert floor.texts(floor.maria) == []
        floor.wait_until(moment)
        assert "Nobody has taken your Wed Mar 3 7p-Thu 7a shift yet" in floor.text(floor.maria)
        assert "Nobody has taken Maria Lopez's Wed Mar 3 7p-Thu 7a" in floor.text(on_duty)
        assert floor.texts(floor.grace) == []


def test_with_no_charge_on_duty_all_who_have_that_access_are_warned_once_each(floor):
    floor.post(floor.grace, WED, NIGHT)

    floor.wait_until(floor.at(TUE, "19:00"))

    assert "It is still yours" in floor.text(floor.grace)
    assert "Grace Kim's" in floor.text(floor.pat)


def test_a_warning_waits_out_quiet_hours_or_is_dropped_if_that_is_too_late(floor):
    floor.choose(floor.maria, quiet_until=time(9))
    floor.post(floor.maria, WED)

    floor.wait_until(floor.at(TUE, "08:59"))
    assert floor.texts(floor.maria) == []
    floor.wait(minutes=1)
    assert "Nobody has taken" in floor.text(floor.maria)

    floor.wait_until(floor.at(TUE, "22:00"))
    floor.clear_texts()
    floor.wait_until(floor.at(WED, "06:59"))
    assert floor.texts(floor.maria) == []


@pytest.mark.parametrize(("hours", "warnings"), [(DAY, 1), ("09:00-17:00", 0), (NIGHT, 0)])
def test_a_nurse_who_would_sleep_until_it_is_too_late_is_warned_before_bed(floor, hours, warnings):
    floor.post(floor.maria, WED, hours)
    floor.wait_until(floor.at(TUE, "20:59"))
    floor.clear_texts()

    floor.wait(minutes=1)

    assert ["It is still yours" in text for text in floor.texts(floor.maria)] == [True] * warnings
    assert floor.texts(floor.grace) == []


class TestAChargeNurseWhoWasWarned:
    @pytest.fixture
    def posting(self, floor):
        floor.shift(floor.grace, WED)
        posting = floor.post(floor.maria, WED, NIGHT)
        floor.wait_until(floor.at(WED, "16:00"))
        floor.clear_texts()
        return posting

    def test_hears_that_it_is_taken_once_that_cannot_be_undone(self, floor, posting):
        floor.claim(floor.denise, posting)
        floor.wait(minutes=9)
        assert floor.texts(floor.grace) == []

        floor.wait(minutes=1)

        assert floor.text(floor.grace) == (
            "4 West: Wed Mar 3 7p-Thu 7a (RN) is now covered by Denise Carter."
        )
        assert floor.texts(floor.pat) == []  # warned yesterday, but not at work

    def test_hears_once_when_the_last_part_is_taken(self, floor, posting):
        floor.claim(floor.denise, posting, part=floor.span(WED, "19:00-23:00"))
        floor.wait(minutes=5)
        floor.claim(floor.linh, posting.rest.get())
        floor.wait(minutes=9)
        assert floor.texts(floor.grace) == []

        floor.wait(minutes=1)

        assert "7p-Thu 7a (RN) is now covered by several people." in floor.text(floor.grace)

    def test_hears_nothing_while_a_part_is_open(self, floor, posting):
        floor.claim(floor.denise, posting, part=floor.span(WED, "19:00-23:00"))
        floor.wait(minutes=10)

        assert floor.texts(floor.grace) == []

    def test_hears_nothing_if_the_taker_has_posted_it_again(self, floor, posting):
        floor.claim(floor.denise, posting)
        post_shift(by=floor.denise, shift=posting.shift)
        floor.wait(minutes=10)

        assert floor.texts(floor.grace) == []

    def test_hears_nothing_of_a_claim_that_is_undone(self, floor, posting):
        floor.claim(floor.denise, posting)
        timer = QueuedJob.objects.get(headers__job="sound_all_clear")
        floor.undo(floor.denise, posting)

        floor.wait(minutes=10)
        run_job(timer.headers)

        assert floor.texts(floor.grace) == []


def test_a_claim_disarms_the_warnings_and_the_expiry(floor):
    posting = floor.post(floor.maria)
    floor.claim(floor.denise, posting)
    floor.clear_texts()

    assert [job.headers["job"] for job in QueuedJob.objects.all()] == ["remind_taker"]


def test_timers_that_fire_though_they_were_disarmed_do_nothing(floor):
    posting = floor.post(floor.maria, WED, NIGHT)
    armed = list(QueuedJob.objects.all())
    floor.claim(floor.denise, posting)
    floor.clear_texts()
    QueuedJob.objects.all().delete()
    sent = len(floor.twilio.sent)

    for job in sorted(armed, key=lambda job: job.execute_after):
        floor.set_clock(job.execute_after)
        run_job(job.headers)
    floor.work()

    assert (floor.status(posting), len(floor.twilio.sent)) == ("claimed", sent)


def test_every_timer_is_harmless_to_run_twice(floor):
    floor.choose(floor.linh, wants_offers=True)
    floor.post(floor.maria, WED, NIGHT)
    floor.claim(floor.denise, floor.vacancy(THU, NIGHT))

    while job := QueuedJob.objects.order_by("execute_after", "pk").first():
        floor.set_clock(job.execute_after)
        run_job(job.headers)
        run_job(job.headers)
        job.delete()

    assert len(floor.texts(floor.maria)) == 3
    assert len(floor.texts(floor.denise)) == 2
    assert len(floor.texts(floor.linh)) == 1
    assert Event.objects.filter(kind="expired").count() == 1


def test_after_an_outage_only_what_is_still_true_is_sent(floor):
    posting = floor.post(floor.maria, WED, NIGHT)

    floor.set_clock(floor.at(WED, "16:00"))
    assert "Nobody has taken" in floor.text(floor.maria)

    floor.set_clock(floor.at(THU, "12:00"))
    assert floor.texts(floor.maria) == []
    assert floor.status(posting) == "expired"


def test_a_nurse_is_reminded_twelve_hours_before_a_picked_up_shift(floor):
    floor.claim(floor.denise, floor.post(floor.maria))
    floor.clear_texts()

    floor.wait_until(floor.at(TUE, "19:00"))

    assert floor.text(floor.denise) == "4 West: Reminder: you picked up Wed Mar 3 7a-7p (RN)."


def test_a_reminder_lets_the_nurse_sleep_after_a_night(floor):
    floor.shift(floor.denise, TUE, NIGHT)
    floor.claim(floor.denise, floor.post(floor.maria, WED, NIGHT))
    floor.clear_texts()

    floor.wait_until(floor.at(WED, "14:59"))
    assert floor.texts(floor.denise) == []
    floor.wait(minutes=1)
    assert "Reminder" in floor.text(floor.denise)


def test_there_is_no_reminder_of_a_shift_passed_on_or_only_just_taken(floor):
    posting = floor.post(floor.maria)
    floor.claim(floor.denise, posting)
    floor.claim(floor.linh, post_shift(by=floor.denise, shift=posting.shift))
    floor.claim(floor.denise, floor.post(floor.maria, MON, NIGHT))
    floor.clear_texts()

    floor.wait(days=3)

    assert floor.texts(floor.denise) == []
    assert "Reminder" in floor.text(floor.linh)


@pytest.mark.parametrize("chosen_after_claiming", [False, True])
def test_a_reminder_that_quiet_hours_would_swallow_goes_before_them(floor, chosen_after_claiming):
    floor.choose(floor.denise, quiet_from=time(22 if chosen_after_claiming else 19))
    floor.claim(floor.denise, floor.post(floor.maria))
    floor.choose(floor.denise, quiet_from=time(19))
    floor.clear_texts()

    floor.wait_until(floor.at(TUE, "17:59"))
    assert floor.texts(floor.denise) == []
    floor.wait(minutes=1)
    assert "Reminder" in floor.text(floor.denise)
    floor.wait_until(floor.at(WED, "08:00"))
    assert floor.texts(floor.denise) == []


def test_a_morning_shift_posted_the_afternoon_before_warns_the_charge_nurse_at_work(floor):
    floor.shift(floor.grace, TUE)
    floor.wait_until(floor.at(TUE, "15:00"))
    floor.post(floor.maria, WED)

    floor.wait(minutes=59)
    assert floor.texts(floor.grace) == []
    floor.wait(minutes=1)

    assert "Nobody has taken Maria Lopez's Wed Mar 3 7a-7p" in floor.text(floor.grace)
    assert floor.texts(floor.pat) == []
