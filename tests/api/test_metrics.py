from datetime import timedelta

from prometheus_client.parser import text_string_to_metric_families

from tests.support.floor import FRI, THU, WED
from tests.support.twilio import refuse


def scrape(program):
    families = text_string_to_metric_families(program.get("/metrics").text)
    return {
        " ".join([sample.name.removeprefix("shiftswap_"), *sample.labels.values()]): sample.value
        for family in families
        for sample in family.samples
    }


def test_they_follow_what_is_waiting_late_failed_and_open(floor):
    program = floor.program()
    assert {name for name, value in scrape(program).items() if value} <= {"texts_stuck"}
    floor.vacancy(THU)
    floor.vacancy(THU + timedelta(weeks=2))
    floor.twilio.will(refuse(21614))
    floor.claim(floor.denise, floor.post(floor.maria, WED))
    floor.work()
    floor.claim(floor.linh, floor.post(floor.maria, FRI))
    floor.set_clock(floor.at(WED - timedelta(days=2), "09:05"))

    found = scrape(program)

    assert found["oldest_waiting_seconds sms"] == 300
    assert found["failed_tries_last_hour sms"] == 1
    assert found["failed_texts 4 West"] == 3  # that one, and the two that are overdue
    assert (found["open_holes 4 West"], found["open_holes 5 East"]) == (1, 0)
    assert (found["live_workers"], found["texts_stuck"]) == (0, 1)
    floor.set_clock(floor.at(FRI, "07:00"))  # a day after the vacancy's first reminders fell due
    assert scrape(program)["timer_lateness_seconds"] >= 24 * 3600
